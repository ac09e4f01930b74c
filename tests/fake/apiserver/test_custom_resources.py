import json

import pytest
from kubernetes import client, dynamic, watch

from podproof.cluster import driver_of
from podproof.kube.errors import ApiError
from podproof.kube.objects import condition, is_deleting
from podproof.kube.resources import CUSTOM_RESOURCE_DEFINITIONS
from podproof_fixtures.controllers import owner_reference
from podproof_suites.support.objects import config_map
from podproof_suites.workloads.widgets import Widgets, definition, version

GROUP = "example.com"
WIDGET = {"apiVersion": f"{GROUP}/v1", "kind": "Widget", "metadata": {"name": "a"}}
HELD = {"finalizers": ["unqualified"]}


def test_the_official_clients_reach_a_cluster_scoped_kind(cluster, tmp_path):
    cluster.apply(definition(GROUP, scope="Cluster"))
    api = client.CustomObjectsApi(cluster.api_client)
    created = api.create_cluster_custom_object(GROUP, "v1", "widgets", WIDGET)

    assert api.list_cluster_custom_object(GROUP, "v1", "widgets")["items"] == [created]
    found = dynamic.DynamicClient(cluster.api_client, cache_file=str(tmp_path / "cache")).resources
    assert found.get(api_version=f"{GROUP}/v1", kind="Widget").get("a").to_dict() == created


def test_deleting_the_definition_ends_watches_and_the_path(cluster):
    stored = cluster.apply(definition(GROUP))
    cluster.apply(WIDGET)
    api = client.CustomObjectsApi(cluster.api_client)
    address, began = (GROUP, "v1", cluster.namespace, "widgets"), driver_of(cluster).now()
    events = watch.Watch().stream(api.list_namespaced_custom_object, *address, timeout_seconds=99)
    assert next(events)["type"] == "ADDED"

    cluster.delete(stored)

    assert [event["type"] for event in events] == ["DELETED"]
    assert driver_of(cluster).now() - began < 10**10
    with pytest.raises(client.ApiException, match="404"):
        api.list_namespaced_custom_object(*address)


def test_a_namespace_waits_for_its_custom_resources(cluster):
    widgets = Widgets(cluster)
    held = widgets.create(widgets.manifest(metadata=HELD))
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": cluster.namespace}}

    cluster.delete(namespace)
    cluster.sleep(60)

    assert is_deleting(cluster.get(held))
    assert cluster.get(namespace)
    cluster.patch(held, {"metadata": {"finalizers": None}})
    cluster.wait_until_gone(namespace)


def test_a_custom_resource_can_be_orphaned(cluster):
    widgets, owner = Widgets(cluster), cluster.apply(config_map())
    widgets.create(widgets.manifest(metadata={"ownerReferences": [owner_reference(owner)]}))

    cluster.delete(owner, propagation="Orphan")
    cluster.wait_until_gone(owner)

    assert "ownerReferences" not in widgets.get("a")["metadata"]


def test_a_changed_schema_defaults_old_objects_and_spares_their_unchanged_fields(cluster):
    cluster.apply(definition(GROUP))
    widget = cluster.apply(WIDGET | {"spec": {"size": 0}})
    fields = {"size": {"type": "integer", "minimum": 1}, "zone": {"type": "string", "default": "a"}}
    cluster.apply(definition(GROUP, version(spec={"type": "object", "properties": fields})))

    assert cluster.get(widget)["spec"] == {"size": 0, "zone": "a"}
    assert cluster.patch(widget, {"spec": {"zone": "b"}})["spec"] == {"size": 0, "zone": "b"}
    with pytest.raises(ApiError, match="should be greater than or equal to 1"):
        cluster.patch(widget, {"spec": {"size": -1}})


def test_versions_are_ranked_and_every_storage_version_is_remembered(cluster):
    cluster.apply(definition(GROUP))
    versions = version("v3beta1"), version("v1", storage=False), version("v2", storage=True)

    assert cluster.apply(definition(GROUP, *versions))["status"]["storedVersions"] == ["v1", "v2"]
    group = json.loads(driver_of(cluster).http.read(f"/apis/{GROUP}"))
    assert [entry["version"] for entry in group["versions"]] == ["v2", "v1", "v3beta1"]


def test_a_definition_waits_until_its_names_are_free(cluster):
    first, second = cluster.apply(definition(GROUP)), definition(GROUP)
    second["metadata"]["name"], second["spec"]["names"]["plural"] = f"others.{GROUP}", "others"
    driver_of(cluster).http.client.create(CUSTOM_RESOURCE_DEFINITIONS, "", second)
    cluster.sleep(1)
    assert condition(cluster.get(second), "Established")["reason"] == "NotAccepted"

    cluster.delete(first)
    cluster.sleep(1)
    assert condition(cluster.get(second), "Established")["status"] == "True"


@pytest.mark.parametrize(
    ("spec", "code", "words"),
    [
        ({"type": "object", "x-kubernetes-validations": [{"rule": "self +"}]}, 422, "compilation"),
        ({"type": "string", "pattern": "(?=a)"}, 422, "valid regular expression"),
        ({"type": "array"}, 422, "items: Required value"),
        ({"description": "no type"}, 422, "type: Required value"),
        ({"type": "integer", "default": "1"}, 422, "must be of type integer"),
        ({"type": "array", "items": {"type": "integer", "minimum": "1"}}, 400, "float64"),
    ],
)
def test_a_bad_schema_is_refused(api, spec, code, words):
    with pytest.raises(ApiError, match=words) as caught:
        api.create(CUSTOM_RESOURCE_DEFINITIONS, "", definition(GROUP, version(spec=spec)))
    assert caught.value.code == code


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ({"type": "string", "maxLength": 1}, "xx", "Too long: may not be more than 1 byte"),
        ({"type": "string", "pattern": "^a$"}, "a\n", "should match '^a$'"),
        ({"type": "string", "format": "date-time"}, "x", "must be of type date-time"),
        ({"type": "integer", "maximum": 1, "exclusiveMaximum": True}, 1, "should be less than 1"),
        ({"type": "integer", "multipleOf": 2}, 3, "should be a multiple of 2"),
        ({"type": "integer"}, 1.5, 'must be of type integer: "number"'),
        ({"type": "array", "items": {"type": "integer"}}, [None], 'type integer: "null"'),
        ({"type": "string", "oneOf": [{"minLength": 5}, {"pattern": "z"}]}, "a", "none valid"),
        ({"type": "object", "additionalProperties": {"type": "integer"}}, {"a": ""}, "spec.a in"),
    ],
)
def test_a_violation_is_put_in_the_real_words(cluster, field, value, message):
    cluster.apply(definition(GROUP, version(spec=field)))
    with pytest.raises(ApiError) as caught:
        cluster.apply(WIDGET | {"spec": value})
    assert message in caught.value.message


def test_a_conversion_webhook_is_refused(api):
    converted = definition(GROUP)
    converted["spec"]["conversion"] = {"strategy": "Webhook"}
    with pytest.raises(ApiError, match="does not simulate conversion webhooks"):
        api.create(CUSTOM_RESOURCE_DEFINITIONS, "", converted)


def test_true_is_not_one(cluster):
    counts = {"type": "object", "properties": {"n": {"type": "integer"}}}
    cluster.apply(definition(GROUP, version(spec=counts)))
    widget = cluster.apply(WIDGET | {"spec": {"n": 1}, "status": {"n": 0}})

    with pytest.raises(ApiError, match="must be of type integer"):
        cluster.patch(widget, {"spec": {"n": True}})
    assert cluster.patch(widget, {"status": {"n": False}})["status"]["n"] is False


def test_a_selector_finds_a_false_field(cluster):
    switch = {"type": "object", "properties": {"on": {"type": "boolean"}}}
    widgets = Widgets(cluster, version(spec=switch, selectableFields=[{"jsonPath": ".spec.on"}]))
    off = widgets.create(widgets.manifest(spec={"on": False}))

    found = driver_of(cluster).http.client.list(widgets.versions[0], fieldSelector="spec.on=false")

    assert found["items"] == [off]


def test_strict_validation_sees_a_misspelt_keyword_but_not_below_items(api):
    def create(member):
        manifest = definition(GROUP, version(spec=member))
        return api.create(CUSTOM_RESOURCE_DEFINITIONS, "", manifest, fieldValidation="Strict")

    misspelt = {"type": "integer", "minimun": 1}
    with pytest.raises(ApiError, match=r"unknown field .*\.properties\.spec\.minimun"):
        create(misspelt)
    assert "minimun" not in str(create({"type": "array", "items": misspelt}))


def test_the_root_of_a_schema_is_no_map(api):
    schema = {"type": "object", "additionalProperties": {"type": "integer"}}
    manifest = definition(GROUP, version(schema={"openAPIV3Schema": schema}))
    with pytest.raises(ApiError, match="must not be used at the root"):
        api.create(CUSTOM_RESOURCE_DEFINITIONS, "", manifest)
