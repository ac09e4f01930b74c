import json

import pytest
from kubernetes import client, dynamic, watch

from podproof.backends.fake import FakeCluster
from podproof.cluster import driver_of
from podproof.kube.errors import ApiError
from podproof.kube.objects import condition, is_deleting
from podproof.kube.resources import CUSTOM_RESOURCE_DEFINITIONS
from podproof_fixtures.controllers import owner_reference
from podproof_suites.api.requests import config_map
from podproof_suites.workloads.widgets import Widgets, definition, version

GROUP = "example.com"
WIDGET = {"apiVersion": f"{GROUP}/v1", "kind": "Widget", "metadata": {"name": "a"}}
HELD = {"finalizers": ["unqualified"]}


@pytest.fixture
def fake():
    with FakeCluster() as cluster:
        yield cluster


def test_the_official_clients_reach_a_cluster_scoped_kind(fake, tmp_path):
    fake.apply(definition(GROUP, scope="Cluster"))
    api = client.CustomObjectsApi(fake.api_client)
    created = api.create_cluster_custom_object(GROUP, "v1", "widgets", WIDGET)

    assert api.list_cluster_custom_object(GROUP, "v1", "widgets")["items"] == [created]
    found = dynamic.DynamicClient(fake.api_client, cache_file=str(tmp_path / "cache")).resources
    assert found.get(api_version=f"{GROUP}/v1", kind="Widget").get("a").to_dict() == created


def test_deleting_the_definition_ends_watches_and_the_path(fake):
    stored = fake.apply(definition(GROUP))
    fake.apply(WIDGET)
    api = client.CustomObjectsApi(fake.api_client)
    address, began = (GROUP, "v1", fake.namespace, "widgets"), driver_of(fake).now()
    events = watch.Watch().stream(api.list_namespaced_custom_object, *address, timeout_seconds=99)
    assert next(events)["type"] == "ADDED"

    fake.delete(stored)

    assert [event["type"] for event in events] == ["DELETED"]
    assert driver_of(fake).now() - began < 10**10
    with pytest.raises(client.ApiException, match="404"):
        api.list_namespaced_custom_object(*address)


def test_a_namespace_waits_for_its_custom_resources(fake):
    widgets = Widgets(fake)
    held = widgets.create(widgets.manifest(metadata=HELD))
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": fake.namespace}}

    fake.delete(namespace)
    fake.sleep(60)

    assert is_deleting(fake.get(held))
    assert fake.get(namespace)
    fake.patch(held, {"metadata": {"finalizers": None}})
    fake.wait_until_gone(namespace)


def test_a_custom_resource_can_be_orphaned(fake):
    widgets, owner = Widgets(fake), fake.apply(config_map())
    widgets.create(widgets.manifest(metadata={"ownerReferences": [owner_reference(owner)]}))

    fake.delete(owner, propagation="Orphan")
    fake.wait_until_gone(owner)

    assert "ownerReferences" not in widgets.get("a")["metadata"]


def test_a_changed_schema_defaults_old_objects_and_spares_their_unchanged_fields(fake):
    fake.apply(definition(GROUP))
    widget = fake.apply(WIDGET | {"spec": {"size": 0}})
    fields = {"size": {"type": "integer", "minimum": 1}, "zone": {"type": "string", "default": "a"}}
    fake.apply(definition(GROUP, version(spec={"type": "object", "properties": fields})))

    assert fake.get(widget)["spec"] == {"size": 0, "zone": "a"}
    assert fake.patch(widget, {"spec": {"zone": "b"}})["spec"] == {"size": 0, "zone": "b"}
    with pytest.raises(ApiError, match="should be greater than or equal to 1"):
        fake.patch(widget, {"spec": {"size": -1}})


def test_versions_are_ranked_and_every_storage_version_is_remembered(fake):
    fake.apply(definition(GROUP))
    versions = version("v3beta1"), version("v1", storage=False), version("v2", storage=True)

    assert fake.apply(definition(GROUP, *versions))["status"]["storedVersions"] == ["v1", "v2"]
    group = json.loads(driver_of(fake).http.read(f"/apis/{GROUP}"))
    assert [entry["version"] for entry in group["versions"]] == ["v2", "v1", "v3beta1"]


def test_a_definition_waits_until_its_names_are_free(fake):
    first, second = fake.apply(definition(GROUP)), definition(GROUP)
    second["metadata"]["name"], second["spec"]["names"]["plural"] = f"others.{GROUP}", "others"
    driver_of(fake).http.client.create(CUSTOM_RESOURCE_DEFINITIONS, "", second)
    fake.sleep(1)
    assert condition(fake.get(second), "Established")["reason"] == "NotAccepted"

    fake.delete(first)
    fake.sleep(1)
    assert condition(fake.get(second), "Established")["status"] == "True"


@pytest.mark.parametrize(
    ("spec", "code", "words"),
    [
        ({"type": "object", "x-kubernetes-validations": [{"rule": "true"}]}, 501, "CEL rules"),
        ({"type": "string", "pattern": r"\p{L}"}, 501, "the pattern"),
        ({"type": "array"}, 422, "items: Required value"),
        ({"description": "no type"}, 422, "type: Required value"),
        ({"type": "integer", "default": "1"}, 422, "must be of type integer"),
        ({"type": "array", "items": {"type": "integer", "minimum": "1"}}, 400, "float64"),
    ],
)
def test_a_bad_or_unsimulated_schema_is_refused(api, spec, code, words):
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
def test_a_violation_is_put_in_the_real_words(fake, field, value, message):
    fake.apply(definition(GROUP, version(spec=field)))
    with pytest.raises(ApiError) as caught:
        fake.apply(WIDGET | {"spec": value})
    assert message in caught.value.message


def test_a_conversion_webhook_is_refused(api):
    converted = definition(GROUP)
    converted["spec"]["conversion"] = {"strategy": "Webhook"}
    with pytest.raises(ApiError, match="does not simulate conversion webhooks"):
        api.create(CUSTOM_RESOURCE_DEFINITIONS, "", converted)
