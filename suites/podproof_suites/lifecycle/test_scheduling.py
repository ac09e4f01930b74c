"""Which pods the scheduler binds, and what a kubelet makes of those that bypass it.

Cases that change a node bring their own, with no kubelet behind it. Its taint keeps other pods
off, and its only resource is one that nobody else asks for.
"""

from podproof.cases import cluster_case
from podproof.features import Feature
from podproof.kube.objects import condition, dig, name_of
from podproof.kube.pods import has_stopped, node_of, phase_of
from podproof_fixtures.nodes import node
from podproof_fixtures.pods import container, pod, sidecar

OWN_NODE = (Feature.CLUSTER_WIDE_OBJECTS,)
OWNER = "podproof.dev/owner"
WIDGETS = "podproof.dev/widgets"
NOWHERE = {"podproof.dev/absent": "true"}
TOO_MUCH = {"requests": {"cpu": "100000"}}
RESERVED = {"key": OWNER, "operator": "Exists"}
# A node without a kubelet is soon tainted as unreachable.
UNATTENDED = [
    {"key": f"node.kubernetes.io/{state}", "operator": "Exists"}
    for state in ("not-ready", "unreachable")
]


def add_node(cluster, **spec):
    manifest = node(f"{cluster.namespace}-node", taints=[{"key": OWNER, "effect": "NoSchedule"}])
    manifest["metadata"]["labels"] = {OWNER: cluster.namespace}
    manifest["spec"] |= spec
    room = {"pods": "100", WIDGETS: "3"}
    manifest["status"] |= {"capacity": room, "allocatable": room}
    return cluster.apply(manifest)


def add_guest(cluster, name, *containers, selector=None, tolerations=(RESERVED,), **options):
    """A pod for the case's own node. Its deletion waits for no kubelet."""
    options |= {
        "nodeSelector": {OWNER: cluster.namespace} | (selector or {}),
        "tolerations": [*UNATTENDED, *tolerations],
        "terminationGracePeriodSeconds": 0,
    }
    return cluster.apply(pod(name, *containers, **options))


def widgets(number):
    return {"resources": {"limits": {WIDGETS: str(number)}}}


def wait_until_unschedulable(cluster, pending, why):
    def is_refused(seen):
        scheduled = condition(seen, "PodScheduled")
        return dig(scheduled, "reason") == "Unschedulable" and why in dig(scheduled, "message")

    return cluster.wait_for(pending, is_refused, f"be Unschedulable for {why!r}")


def wait_for_node(cluster, pending):
    return node_of(cluster.wait_for(pending, node_of, "be scheduled"))


def node_affinity(**terms):
    return {"nodeAffinity": {f"{k}DuringSchedulingIgnoredDuringExecution": terms[k] for k in terms}}


def has_label(key):
    return {"matchExpressions": [{"key": key, "operator": "Exists"}]}


@cluster_case("lifecycle/scheduling/unmatched-selector", seconds=1)
def test_a_pod_that_selects_no_node_is_unschedulable(cluster):
    """A pod whose node selector matches no node stays Pending, with a condition and an event."""
    created = cluster.apply(pod(nodeSelector=NOWHERE))

    refused = wait_until_unschedulable(cluster, created, "node affinity/selector")

    assert (phase_of(refused), node_of(refused)) == ("Pending", "")
    assert cluster.wait_for_event(created, "FailedScheduling")["type"] == "Warning"


@cluster_case("lifecycle/scheduling/affinity-terms-are-alternatives", seconds=2)
def test_one_matching_term_satisfies_a_required_affinity(cluster):
    """A required node affinity needs one of its terms to match, and no more."""
    absent, present = has_label("podproof.dev/absent"), has_label("kubernetes.io/hostname")
    neither = pod("neither", affinity=node_affinity(required={"nodeSelectorTerms": [absent]}))
    one = pod("one", affinity=node_affinity(required={"nodeSelectorTerms": [absent, present]}))

    wait_until_unschedulable(cluster, cluster.apply(neither), "node affinity/selector")
    wait_for_node(cluster, cluster.apply(one))


@cluster_case("lifecycle/scheduling/oversized-request", seconds=1)
def test_a_pod_that_fits_no_node_is_unschedulable(cluster):
    """A pod that requests more than any node has is Unschedulable, and told of what."""
    created = cluster.apply(pod("pod", container(resources=TOO_MUCH)))

    wait_until_unschedulable(cluster, created, "Insufficient cpu")


@cluster_case("lifecycle/scheduling/other-scheduler", seconds=2)
def test_a_pod_of_another_scheduler_is_left_alone(cluster):
    """The default scheduler neither binds nor reports on a pod that names another scheduler."""
    foreign = cluster.apply(pod("foreign", schedulerName="podproof-nobody"))

    cluster.start(pod("sentinel"))

    assert condition(cluster.get(foreign), "PodScheduled") is None


@cluster_case("lifecycle/scheduling/taint-needs-toleration", needs=OWN_NODE, seconds=3)
def test_a_taint_repels_a_pod_until_it_is_tolerated(cluster):
    """A NoSchedule taint keeps a pod off a node until the pod gains a toleration for it."""
    own = add_node(cluster)
    repelled = add_guest(cluster, "repelled", tolerations=())
    wait_for_node(cluster, add_guest(cluster, "sentinel"))
    wait_until_unschedulable(cluster, repelled, "untolerated taint")

    cluster.patch(repelled, {"spec": {"tolerations": [*repelled["spec"]["tolerations"], RESERVED]}})

    assert wait_for_node(cluster, repelled) == name_of(own)


@cluster_case("lifecycle/scheduling/recovers-when-node-is-labelled", needs=OWN_NODE, seconds=3)
def test_a_pod_is_scheduled_once_a_node_matches(cluster):
    """An Unschedulable pod is bound as soon as a node gains the label that it selects."""
    own, wanted = add_node(cluster), {"podproof.dev/disk": "fast"}
    pending = add_guest(cluster, "pod", selector=wanted)
    wait_until_unschedulable(cluster, pending, "node affinity/selector")

    cluster.patch(own, {"metadata": {"labels": wanted}})

    assert wait_for_node(cluster, pending) == name_of(own)


@cluster_case("lifecycle/scheduling/cordon", needs=OWN_NODE, seconds=3)
def test_a_cordoned_node_takes_no_pod(cluster):
    """A cordoned node takes no pod until it is uncordoned."""
    own = add_node(cluster, unschedulable=True)
    pending = add_guest(cluster, "pod")
    wait_until_unschedulable(cluster, pending, "were unschedulable")

    cluster.patch(own, {"spec": {"unschedulable": False}})

    assert wait_for_node(cluster, pending) == name_of(own)


@cluster_case("lifecycle/scheduling/recovers-when-room-is-freed", needs=OWN_NODE, seconds=3)
def test_a_pod_waits_for_the_room_that_another_holds(cluster):
    """The requests of bound pods add up, and a pod that has finished no longer counts."""
    own = add_node(cluster)
    first = add_guest(cluster, "first", container(**widgets(2)))
    wait_for_node(cluster, first)
    second = add_guest(cluster, "second", container(**widgets(2)))
    wait_until_unschedulable(cluster, second, f"Insufficient {WIDGETS}")

    cluster.patch(first, {"status": {"phase": "Succeeded"}}, "status")

    assert wait_for_node(cluster, second) == name_of(own)


@cluster_case("lifecycle/scheduling/init-requests-do-not-add-up", needs=OWN_NODE, seconds=3)
def test_an_init_container_needs_room_only_for_itself(cluster):
    """A pod needs room for its largest init container, not for that and the others together."""
    add_node(cluster)
    app = container(**widgets(3))
    large = add_guest(cluster, "large", app, init=[container("init", **widgets(4))])
    wait_until_unschedulable(cluster, large, f"Insufficient {WIDGETS}")

    wait_for_node(cluster, add_guest(cluster, "fits", app, init=[container("init", **widgets(3))]))


@cluster_case(
    "lifecycle/scheduling/sidecar-requests-add-up", needs=(*OWN_NODE, Feature.SIDECARS), seconds=3
)
def test_a_sidecar_needs_room_beside_the_regular_containers(cluster):
    """A sidecar's request is added to those of the regular containers."""
    add_node(cluster)

    both = add_guest(cluster, "pod", container(**widgets(2)), init=[sidecar("proxy", **widgets(2))])

    wait_until_unschedulable(cluster, both, f"Insufficient {WIDGETS}")


def rejection_of(cluster, *containers, **spec):
    working_node = wait_for_node(cluster, cluster.apply(pod("scout")))
    bound = cluster.apply(pod("pod", *containers, nodeName=working_node, **spec))
    ended = cluster.wait_for(bound, has_stopped, "be rejected")
    return phase_of(ended), ended["status"].get("reason")


@cluster_case("lifecycle/scheduling/kubelet-rejects-oversized-pod", seconds=3)
def test_a_kubelet_rejects_a_pod_that_does_not_fit(cluster):
    """A pod that names a node on which it does not fit is failed by the kubelet, as OutOfcpu."""
    assert rejection_of(cluster, container(resources=TOO_MUCH)) == ("Failed", "OutOfcpu")


@cluster_case("lifecycle/scheduling/kubelet-rejects-unmatched-selector", seconds=3)
def test_a_kubelet_rejects_a_pod_that_selects_another_node(cluster):
    """A pod that names a node which its selector excludes is failed, as NodeAffinity."""
    assert rejection_of(cluster, nodeSelector=NOWHERE) == ("Failed", "NodeAffinity")
