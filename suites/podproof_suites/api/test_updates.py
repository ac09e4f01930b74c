"""What may change once an object exists, and the subresources that change it."""

from podproof.cases import cluster_case
from podproof.features import Feature
from podproof.kube.client import MERGE_PATCH
from podproof.kube.objects import condition, dig, is_deleting, labels_of
from podproof.kube.resources import CONFIG_MAPS, PODS, REPLICA_SETS
from podproof_fixtures.controllers import replica_set
from podproof_suites.support.objects import config_map, parked
from podproof_suites.support.requests import Objects, refused


@cluster_case("api/updates/pod-spec-is-fixed", seconds=1)
def test_pod_spec_is_fixed(cluster):
    """A container's image can change, and its command cannot."""
    pods = Objects(cluster, PODS)
    pods.create(parked())
    changed = pods.patch("a", {"spec": {"containers": [{"name": "app", "image": "app:2"}]}})
    assert changed["spec"]["containers"][0]["image"] == "app:2"
    with refused(422, "Invalid", ("spec", "FieldValueForbidden")):
        pods.patch("a", {"spec": {"containers": [{"name": "app", "command": ["true"]}]}})


@cluster_case("api/updates/deadline-only-shrinks", seconds=1)
def test_deadline_only_shrinks(cluster):
    """A pod's active deadline cannot be extended."""
    pods = Objects(cluster, PODS)
    pods.create(parked(activeDeadlineSeconds=900))
    with refused(422, "Invalid", ("spec.activeDeadlineSeconds", "FieldValueInvalid")):
        pods.patch("a", {"spec": {"activeDeadlineSeconds": 901}})


@cluster_case("api/updates/selector-is-fixed", seconds=1)
def test_selector_is_fixed(cluster):
    """A ReplicaSet's selector cannot change, even together with its template."""
    sets = Objects(cluster, REPLICA_SETS)
    sets.create(replica_set("a", 0))
    with refused(422, "Invalid", ("spec.selector", "FieldValueInvalid")):
        sets.update(replica_set("a", 0, selector={"app": "other"}))


@cluster_case("api/updates/immutable-data", seconds=1)
def test_immutable_data(cluster):
    """An immutable ConfigMap keeps its data, though its labels can change."""
    maps = Objects(cluster, CONFIG_MAPS)
    maps.create(config_map() | {"immutable": True})
    assert "new" in labels_of(maps.patch("a", {"metadata": {"labels": {"new": "label"}}}))
    with refused(422, "Invalid", ("data", "FieldValueForbidden")):
        maps.patch("a", {"data": {"key": "new"}})


@cluster_case("api/updates/scale", seconds=1)
def test_scale(cluster):
    """The scale subresource shows the selector as text, and writes the replica count."""
    sets = Objects(cluster, REPLICA_SETS)
    sets.create(replica_set("a", 0, template=parked()))
    scale = sets.patch("a", {"spec": {"replicas": 2}}, MERGE_PATCH, "scale")
    assert (scale["kind"], scale["status"].get("selector")) == ("Scale", "app=a")
    assert sets.get("a")["spec"]["replicas"] == 2


@cluster_case("api/updates/binding", seconds=1)
def test_binding(cluster):
    """A binding assigns a pod to a node and marks it scheduled, only once."""
    pods, node = Objects(cluster, PODS), f"{cluster.namespace}-absent"
    pods.create(parked(held=True))
    binding = {
        "apiVersion": "v1",
        "kind": "Binding",
        "metadata": {"name": "a"},
        "target": {"name": node},
    }
    pods.post("a", "binding", binding)
    bound = pods.get("a")
    assert bound["spec"].get("nodeName") == node
    assert dig(condition(bound, "PodScheduled"), "status") == "True"
    with refused(409, "Conflict"):
        pods.post("a", "binding", binding)


@cluster_case("api/updates/eviction", seconds=1, needs=(Feature.DISRUPTION_CONDITIONS,))
def test_eviction(cluster):
    """An eviction marks a pod as a disruption's target and deletes it."""
    pods = Objects(cluster, PODS)
    pods.create(parked(held=True))
    pods.post(
        "a", "eviction", {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "a"}}
    )
    evicted = pods.get("a")
    assert is_deleting(evicted)
    assert dig(condition(evicted, "DisruptionTarget"), "reason") == "EvictionByEvictionAPI"
