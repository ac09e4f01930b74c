"""What the default admission plugins add to a pod, and what they refuse."""

from podproof.cases import cluster_case
from podproof.kube.resources import CONFIG_MAPS, PODS
from podproof_suites.support.objects import config_map, parked
from podproof_suites.support.requests import Objects, refused


def _mount_paths(created):
    return [
        mount["mountPath"] for mount in created["spec"]["containers"][0].get("volumeMounts", ())
    ]


@cluster_case("api/admission/token-is-mounted", seconds=1)
def test_token(cluster):
    """A pod gets the default service account, and its token unless it opts out."""
    pods = Objects(cluster, PODS)
    created = pods.create(parked())
    assert created["spec"].get("serviceAccountName") == "default"
    assert _mount_paths(created) == ["/var/run/secrets/kubernetes.io/serviceaccount"]
    assert _mount_paths(pods.create(parked("b", automountServiceAccountToken=False))) == []


@cluster_case("api/admission/default-tolerations", seconds=1)
def test_default_tolerations(cluster):
    """A pod tolerates a node that is not ready or unreachable for a time, unless it has a say."""
    own = {"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute"}
    spec = Objects(cluster, PODS).create(parked(tolerations=[own]))["spec"]
    added = own | {"key": "node.kubernetes.io/unreachable", "tolerationSeconds": 300}
    assert spec["tolerations"] == [own, added]


@cluster_case("api/admission/absent-service-account", seconds=1)
def test_absent_service_account(cluster):
    """A pod that names an absent service account is Forbidden."""
    with refused(403, "Forbidden"):
        Objects(cluster, PODS).create(parked(serviceAccountName="absent"))


@cluster_case("api/admission/absent-priority-class", seconds=1)
def test_absent_priority_class(cluster):
    """A pod that names an absent priority class is Forbidden."""
    with refused(403, "Forbidden"):
        Objects(cluster, PODS).create(parked(priorityClassName="podproof-absent"))


@cluster_case("api/admission/absent-namespace", seconds=1)
def test_absent_namespace(cluster):
    """A create in an absent namespace is NotFound."""
    with refused(404, "NotFound"):
        Objects(cluster, CONFIG_MAPS, f"{cluster.namespace}-absent").create(config_map())
