"""What the server fills in, and the forms into which it rewrites what was sent."""

from dataclasses import dataclass

from podproof.cases import Case, cluster_case, on_cluster
from podproof.kube.objects import Object, labels_of
from podproof.kube.resources import PODS, REPLICATION_CONTROLLERS, SECRETS
from podproof_fixtures.controllers import replication_controller
from podproof_fixtures.pods import container
from podproof_suites.support.objects import parked
from podproof_suites.support.requests import Objects


def _admitted(cluster, *containers, **spec):
    return Objects(cluster, PODS).create(parked("a", *containers, **spec))


@cluster_case("api/defaults/pod-spec", seconds=1)
def test_pod_spec(cluster):
    """A pod restarts always, uses cluster DNS and has 30 seconds to stop."""
    spec = _admitted(cluster)["spec"]
    fields = ("restartPolicy", "dnsPolicy", "terminationGracePeriodSeconds")
    assert [spec.get(name) for name in fields] == ["Always", "ClusterFirst", 30]


@cluster_case("api/defaults/pull-policy", seconds=1)
def test_pull_policy(cluster):
    """An image is always pulled if its tag is latest or missing, and otherwise only if absent."""
    images = ("app", "app:latest", "app:1", "registry.example:5000/app")
    spec = _admitted(cluster, *(container(f"c{n}", image=i) for n, i in enumerate(images)))["spec"]
    policies = [entry.get("imagePullPolicy") for entry in spec["containers"]]
    assert policies == ["Always", "Always", "IfNotPresent", "Always"]


@cluster_case("api/defaults/probe", seconds=1)
def test_probe(cluster):
    """A probe runs every 10 seconds with 1 to answer, and fails on the third miss."""
    spec = _admitted(cluster, container(readinessProbe={"httpGet": {"port": 80}}))["spec"]
    assert spec["containers"][0]["readinessProbe"] == {
        "httpGet": {"port": 80, "path": "/", "scheme": "HTTP"},
        "periodSeconds": 10,
        "timeoutSeconds": 1,
        "successThreshold": 1,
        "failureThreshold": 3,
    }


@cluster_case("api/defaults/volume", seconds=1)
def test_volume(cluster):
    """A volume with no source is an emptyDir."""
    spec = _admitted(cluster, volumes=[{"name": "data"}])["spec"]
    assert {"name": "data", "emptyDir": {}} in spec["volumes"]


@cluster_case("api/defaults/requests-follow-limits", seconds=1)
def test_requests_follow_limits(cluster):
    """A resource with a limit and no request is requested at its limit."""
    spec = _admitted(cluster, container(resources={"limits": {"cpu": "2"}}))["spec"]
    assert spec["containers"][0]["resources"].get("requests") == {"cpu": "2"}


@cluster_case("api/defaults/canonical-quantities", seconds=1)
def test_canonical_quantities(cluster):
    """A quantity comes back in canonical form."""
    resources = {"requests": {"cpu": 0.5, "memory": "1.5Gi", "ephemeral-storage": "2000k"}}
    spec = _admitted(cluster, container(resources=resources))["spec"]
    canonical = {"cpu": "500m", "memory": "1536Mi", "ephemeral-storage": "2M"}
    assert spec["containers"][0]["resources"]["requests"] == canonical


@dataclass(frozen=True, kw_only=True)
class QosCase(Case):
    seconds: float = 1
    resources: Object
    init: tuple[Object, ...] = ()
    expected: str


_PINNED = {"limits": {"cpu": "1", "memory": "64Mi"}}
QOS_CASES = (
    QosCase(
        id="api/defaults/qos-best-effort",
        rule="A pod that asks for neither CPU nor memory is BestEffort.",
        resources={"requests": {"ephemeral-storage": "1Mi"}},
        expected="BestEffort",
    ),
    QosCase(
        id="api/defaults/qos-guaranteed",
        rule="A pod whose CPU and memory requests equal their limits is Guaranteed.",
        resources=_PINNED,
        expected="Guaranteed",
    ),
    QosCase(
        id="api/defaults/qos-burstable",
        rule="A pod with a request below its limit is Burstable.",
        resources=_PINNED | {"requests": {"cpu": "500m"}},
        expected="Burstable",
    ),
    QosCase(
        id="api/defaults/qos-counts-init",
        rule="An init container without limits makes an otherwise Guaranteed pod Burstable.",
        resources=_PINNED,
        init=(container("init"),),
        expected="Burstable",
    ),
)


@on_cluster(QOS_CASES)
def test_qos_class(cluster, case):
    created = _admitted(cluster, container(resources=case.resources), init=case.init)
    assert created["status"].get("qosClass") == case.expected


@cluster_case("api/defaults/controller-selector", seconds=1)
def test_controller_selector(cluster):
    """A ReplicationController takes its selector and labels from its template, and one replica."""
    sent = replication_controller("a", template=parked())
    del sent["spec"]["selector"], sent["spec"]["replicas"]
    created = Objects(cluster, REPLICATION_CONTROLLERS).create(sent, dryRun="All")
    assert (created["spec"].get("selector"), created["spec"].get("replicas")) == ({"app": "a"}, 1)
    assert labels_of(created) == {"app": "a"}


@cluster_case("api/defaults/secret-string-data", seconds=1)
def test_secret_string_data(cluster):
    """A Secret's stringData is encoded into its data, and its type is Opaque."""
    sent = {"metadata": {"name": "a"}, "stringData": {"key": "text"}}
    created = Objects(cluster, SECRETS).create(sent)
    assert (created.get("data"), created.get("type")) == ({"key": "dGV4dA=="}, "Opaque")
    assert "stringData" not in created
