"""What a pod's status and events say while it stops, and once it has."""

from dataclasses import dataclass

from podproof.cases import Case, cluster_case, on_cluster
from podproof.kube.objects import condition
from podproof.kube.pods import container_statuses
from podproof_fixtures.pods import container, pod
from podproof_fixtures.scripts import ANNOUNCE_TRAP, IDLE, stops_after
from podproof_suites.lifecycle.scripted import LONG_GRACE
from podproof_suites.lifecycle.statuses import ending
from podproof_suites.lifecycle.waits import stop


@dataclass(frozen=True, kw_only=True)
class PhaseCase(Case):
    seconds: float = 8
    exit_codes: tuple[int, ...]
    phase: str
    unready_because: str


PHASES = (
    PhaseCase(
        id="lifecycle/terminating/succeeds-if-all-exit-0",
        rule="A deleted pod whose containers all exit 0 ends Succeeded, even under Always.",
        exit_codes=(0, 0),
        phase="Succeeded",
        unready_because="PodCompleted",
    ),
    PhaseCase(
        id="lifecycle/terminating/fails-if-one-does-not",
        rule="A deleted pod ends Failed if any one of its containers exits with an error.",
        exit_codes=(0, 143),
        phase="Failed",
        unready_because="PodFailed",
    ),
)


@on_cluster(PHASES)
def test_exit_codes_decide_the_phase(cluster, case):
    """A deleted pod gets a final phase.

    kubernetes/kubernetes#116410: a controller that holds pods with a finalizer waits for it.
    """
    codes = {f"app-{index}": code for index, code in enumerate(case.exit_codes)}
    containers = [container(name, stops_after(0, code)) for name, code in codes.items()]

    ended = stop(cluster, cluster.start(pod("pod", *containers, held=True)))

    assert ended["status"]["phase"] == case.phase
    for name, code in codes.items():
        assert ending(ended, name)["exitCode"] == code
        assert ending(ended, name)["reason"] == ("Error" if code else "Completed")
    for kind in ("Ready", "ContainersReady"):
        unready = condition(ended, kind) or {}
        assert (unready["status"], unready["reason"]) == ("False", case.unready_because)


@cluster_case("lifecycle/terminating/running-until-the-last-exit", seconds=11)
def test_the_phase_waits_for_every_container(cluster):
    """A terminating pod stays Running until its last container has exited."""
    quick, slow = container("quick", stops_after(0, 1)), container("slow", stops_after(4))

    ended = stop(cluster, cluster.start(pod("pod", quick, slow, held=True)))

    cluster.timeline(ended).assert_order("slow exited", "phase=Failed")


@cluster_case("lifecycle/terminating/killing-event", seconds=7)
def test_stopping_is_announced(cluster):
    """The kubelet announces that it is stopping a container in a Normal event, Killing."""
    running = cluster.start(pod())

    cluster.delete(running)

    event = cluster.wait_for_event(running, "Killing")
    assert (event["type"], event["message"]) == ("Normal", "Stopping container app")
    assert event["involvedObject"]["fieldPath"] == "spec.containers{app}"


def draining(seconds, probe_kind):
    """A container whose probe fails from SIGTERM until it exits, `seconds` later."""
    script = f"trap 'touch /tmp/draining; sleep {seconds}; exit 0' TERM; {ANNOUNCE_TRAP}; {IDLE}"
    probe = {"exec": {"command": ["test", "!", "-f", "/tmp/draining"]}, "timeoutSeconds": 20}
    probe |= {"periodSeconds": 1, "failureThreshold": 1}
    if probe_kind == "livenessProbe":
        probe["terminationGracePeriodSeconds"] = 1
    return container("app", script, **{probe_kind: probe})


@cluster_case("lifecycle/terminating/readiness-is-still-probed", seconds=22)
def test_readiness_is_probed_after_sigterm(cluster):
    """A readiness probe that fails after SIGTERM turns Ready False while the container still runs.

    kubernetes/kubernetes#110309: when probing stopped at deletion, a draining pod stayed Ready.
    """
    running = cluster.start(pod("pod", draining(15, "readinessProbe"), held=True))

    ended = stop(cluster, running, LONG_GRACE)

    ready = condition(ended, "Ready") or {}
    assert ready["lastTransitionTime"] < ending(ended)["finishedAt"]


@cluster_case("lifecycle/terminating/liveness-is-not", seconds=14)
def test_liveness_is_not_enforced_after_sigterm(cluster):
    """A liveness probe that would fail after SIGTERM does not cut the grace period short."""
    running = cluster.start(pod("pod", draining(7, "livenessProbe"), held=True))

    ended = stop(cluster, running, LONG_GRACE)

    assert (ending(ended)["exitCode"], container_statuses(ended)["app"]["restartCount"]) == (0, 0)
