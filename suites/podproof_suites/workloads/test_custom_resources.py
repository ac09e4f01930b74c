from podproof.cases import cluster_case
from podproof.features import Feature
from podproof.kube.client import MERGE_PATCH
from podproof.kube.objects import is_deleting, uid_of
from podproof_fixtures.controllers import owner_reference
from podproof_suites.support.objects import config_map
from podproof_suites.support.requests import Objects, refused
from podproof_suites.workloads.widgets import ANYTHING, Widgets, version

STRING = {"type": "string"}


def custom_case(name, seconds=5):
    needs = (Feature.CLUSTER_WIDE_OBJECTS,)
    return cluster_case(f"workloads/custom-resource/{name}", needs=needs, seconds=seconds)


def struct(**properties):
    return {"type": "object", "properties": properties}


@custom_case("schema-violations-are-all-reported")
def test_validation(cluster):
    """An object that breaks its schema is refused, with a cause for each field."""
    spec = struct(
        owner=STRING,
        size={"type": "integer", "minimum": 1},
        colour=STRING | {"enum": ["red"]},
        port={"x-kubernetes-int-or-string": True},
        tags={"type": "array", "items": STRING, "x-kubernetes-list-type": "set"},
    )
    widgets = Widgets(cluster, version(spec=spec | {"required": ["owner"]}))

    with refused(
        422,
        "Invalid",
        ("spec.owner", "FieldValueRequired"),
        ("spec.size", "FieldValueInvalid"),
        ("spec.colour", "FieldValueNotSupported"),
        ("spec.port", "FieldValueTypeInvalid"),
        ("spec.tags[1]", "FieldValueDuplicate"),
    ):
        bad = {"size": 0, "colour": "blue", "port": True, "tags": ["a", "a"]}
        widgets.create(widgets.manifest(spec=bad))

    good = {"owner": "me", "size": 1, "colour": "red", "port": "http", "tags": ["a", "b"]}
    assert widgets.create(widgets.manifest(spec=good))["spec"] == good


@custom_case("schema-shapes-what-is-stored")
def test_pruning_and_defaults(cluster):
    """Unknown fields and nulls are dropped unless the schema allows them, and defaults fill in."""
    default = STRING | {"default": "x"}
    spec = struct(
        absent=default,
        null=default,
        nullable=default | {"nullable": True},
        bare=STRING,
        free=ANYTHING,
    )
    widgets = Widgets(cluster, version(spec=spec))

    sent = {"null": None, "nullable": None, "bare": None, "free": {"any": 1}, "unknown": 1}
    widgets.create(widgets.manifest(spec=sent))

    stored = widgets.get("a")["spec"]
    assert stored == {"absent": "x", "null": "x", "nullable": None, "free": {"any": 1}}


@custom_case("status-is-written-apart")
def test_status(cluster):
    """With the status subresource, spec and status are written apart, and only spec counts
    towards the generation."""
    widgets = Widgets(cluster, version(subresources={"status": {}}))

    def write(number, subresource):
        both = {"spec": {"n": number}, "status": {"n": number}}
        widget = widgets.patch("a", both, MERGE_PATCH, subresource)
        return widget["spec"]["n"], widget["status"]["n"], widget["metadata"]["generation"]

    assert "status" not in widgets.create(widgets.manifest(spec={"n": 1}, status={"n": 1}))
    assert write(2, "status") == (1, 2, 1)
    assert write(3, "") == (3, 2, 2)


@custom_case("scale-follows-the-declared-paths")
def test_scale(cluster):
    """The scale subresource reads and writes the fields that the definition names."""
    paths = {"specReplicasPath": ".spec.pool.size", "statusReplicasPath": ".status.up"}
    widgets = Widgets(cluster, version(subresources={"scale": paths}))
    widgets.create(widgets.manifest(spec={"pool": {"size": 1, "zone": "a"}}, status={"up": 2}))

    scale = widgets.patch("a", {"spec": {"replicas": 3}}, MERGE_PATCH, "scale")

    assert (scale["kind"], scale["status"]) == ("Scale", {"replicas": 2})
    assert widgets.get("a")["spec"] == {"pool": {"size": 3, "zone": "a"}}


@custom_case("no-blind-update-or-strategic-patch")
def test_writes_that_only_built_in_kinds_take(cluster):
    """A custom resource takes no update without a resourceVersion, and no strategic merge patch."""
    widgets = Widgets(cluster)
    created = widgets.create(widgets.manifest(spec={"n": 1}))

    with refused(422, "Invalid", ("metadata.resourceVersion", "FieldValueInvalid")):
        widgets.update(widgets.manifest(spec={"n": 2}))
    with refused(415, "UnsupportedMediaType"):
        widgets.patch("a", {"spec": {"n": 2}})

    assert widgets.update(created | {"spec": {"n": 2}})["spec"] == {"n": 2}


@custom_case("versions-share-their-objects")
def test_versions(cluster):
    """Without a conversion webhook, every served version shows the same objects under its name."""
    widgets = Widgets(cluster, version("v1"), version("v2"))
    created = widgets.create(widgets.manifest(spec={"n": 1}))
    newer = Objects(cluster, widgets.versions[1])

    assert newer.page()["items"] == [created | {"apiVersion": widgets.versions[1].api_version}]

    newer.patch("a", {"spec": {"n": 2}}, MERGE_PATCH)
    [event] = widgets.watch(1, resourceVersion=created["metadata"]["resourceVersion"])
    seen = event["object"]
    assert (seen["apiVersion"], seen["spec"]) == (created["apiVersion"], {"n": 2})


@custom_case("dependents-go-with-their-owner", seconds=35)
def test_ownership(cluster):
    """The garbage collector follows owner references to and from a kind that was defined later."""
    widgets = Widgets(cluster)
    root = cluster.apply(config_map("root"))
    widget = widgets.create(widgets.manifest(metadata={"ownerReferences": [owner_reference(root)]}))
    leaf = cluster.apply(config_map("leaf", ownerReferences=[owner_reference(widget)]))

    cluster.delete(root)

    # The real collector looks for new kinds every 30 seconds.
    cluster.wait_until_gone(leaf, timeout=180)
    assert widgets.names() == []


@custom_case("definition-outlives-its-objects", seconds=10)
def test_deleting_the_definition(cluster):
    """Deleting a definition deletes its objects, and it stays until the last of them has gone."""
    widgets = Widgets(cluster)
    held = widgets.create(widgets.manifest(metadata={"finalizers": ["podproof.example/hold"]}))

    cluster.delete(widgets.definition)

    assert uid_of(cluster.wait_for(held, is_deleting, "be deleted")) == uid_of(held)
    assert is_deleting(cluster.get(widgets.definition))
    widgets.patch("a", {"metadata": {"finalizers": None}}, MERGE_PATCH)
    cluster.wait_until_gone(widgets.definition)
