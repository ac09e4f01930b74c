"""Sidecars when their pod ends, beyond the plain order that `termination_order` checks."""

from dataclasses import dataclass

from podproof.cases import Case, cluster_case, on_cluster
from podproof.features import Feature
from podproof_fixtures.pods import container, pod, sidecar
from podproof_fixtures.scripts import ANNOUNCE_TRAP, IDLE, stops_after
from podproof_suites.lifecycle.notes import await_note, note, signs_off
from podproof_suites.lifecycle.scripted import LONG_GRACE, OUTLIVES_SIGTERM, pre_stop, sharing_pod
from podproof_suites.lifecycle.statuses import ending, last_report, seconds_from_deletion
from podproof_suites.lifecycle.waits import run_to_end, stop, wait_until_running

SIDECARS = (Feature.SIDECARS,)


@dataclass(frozen=True, kw_only=True)
class JobCase(Case):
    needs: tuple[Feature, ...] = SIDECARS
    seconds: float = 10
    policy: str = "Never"
    grace: int = LONG_GRACE
    job_exit: int = 0
    sidecar_script: str
    sidecar_exit: int
    phase: str


JOBS = (
    JobCase(
        id="lifecycle/sidecars/stopped-when-the-job-succeeds",
        rule="Once the regular containers have succeeded, sidecars are stopped and the pod ends.",
        policy="OnFailure",
        sidecar_script=stops_after(0),
        sidecar_exit=0,
        phase="Succeeded",
    ),
    JobCase(
        id="lifecycle/sidecars/stopped-when-the-job-fails",
        rule="Once a regular container has failed for good, sidecars stop and the pod fails.",
        job_exit=1,
        sidecar_script=stops_after(0),
        sidecar_exit=0,
        phase="Failed",
    ),
    JobCase(
        id="lifecycle/sidecars/exit-code-does-not-fail-the-job",
        rule="A sidecar that exits with an error when it is stopped does not fail the pod.",
        sidecar_script=stops_after(0, 5),
        sidecar_exit=5,
        phase="Succeeded",
    ),
    JobCase(
        id="lifecycle/sidecars/killed-if-they-outstay-the-job",
        rule="A sidecar that outlives SIGTERM is killed after the grace, and the job succeeds.",
        grace=3,
        sidecar_script=OUTLIVES_SIGTERM,
        sidecar_exit=137,
        phase="Succeeded",
    ),
)


@on_cluster(JOBS)
def test_the_job_decides_the_phase(cluster, case):
    job, proxy = container("job", f"exit {case.job_exit}"), sidecar("proxy", case.sidecar_script)
    spec = {"restartPolicy": case.policy, "terminationGracePeriodSeconds": case.grace}

    ended = run_to_end(cluster, pod("pod", job, init=[proxy], **spec))

    assert ended["status"]["phase"] == case.phase
    assert ending(ended, "proxy")["exitCode"] == case.sidecar_exit
    cluster.timeline(ended).assert_order("job exited", "proxy SIGTERM")


@cluster_case("lifecycle/sidecars/reverse-order-after-the-job", needs=SIDECARS, seconds=14)
def test_sidecars_stop_in_reverse_after_the_job(cluster):
    """When a job completes, its sidecars stop one at a time in reverse, as they do on deletion."""
    sidecars = [sidecar(name, signs_off(name, "sleep 1")) for name in ("first", "last")]
    job = container("job", "true")

    ended = run_to_end(cluster, sharing_pod(job, init=sidecars, restartPolicy="Never"))

    assert last_report(ended) == ["last SIGTERM", "last exits", "first SIGTERM", "first exits"]


@cluster_case("lifecycle/sidecars/outlast-every-regular-container", needs=SIDECARS, seconds=14)
def test_a_sidecar_waits_for_the_slowest_container(cluster):
    """A sidecar keeps running until the last regular container of a job has completed."""
    quick = container("quick", "true")
    slow = container("slow", f"trap 'exit 1' TERM; sleep 5 & wait; {note('slow exits')}")
    proxy = sidecar("proxy", signs_off("proxy"))

    ended = run_to_end(cluster, sharing_pod(quick, slow, init=[proxy], restartPolicy="Never"))

    assert last_report(ended) == ["slow exits", "proxy SIGTERM", "proxy exits"]


@cluster_case("lifecycle/sidecars/stopped-when-init-fails", needs=SIDECARS, seconds=10)
def test_a_failed_init_container_stops_the_sidecars(cluster):
    """When an init container fails for good, the sidecars before it are stopped."""
    inits = [sidecar("proxy", stops_after(0)), container("setup", "exit 1")]
    manifest = pod(init=inits, restartPolicy="Never", terminationGracePeriodSeconds=30)

    ended = run_to_end(cluster, manifest)

    assert ended["status"]["phase"] == "Failed"
    cluster.timeline(ended).assert_order("setup exited", "proxy SIGTERM")


@cluster_case("lifecycle/sidecars/hooks-start-together", needs=SIDECARS, seconds=14)
def test_hooks_do_not_wait_for_their_turn(cluster):
    """Every preStop hook starts at deletion, while SIGTERM still goes to the sidecars last.

    linkerd/linkerd2#11465: a proxy that begins to drain in its hook does so while the application
    still needs it.
    """
    sidecars = [
        sidecar(name, signs_off(name), lifecycle=pre_stop(note(f"{name} hook")))
        for name in ("first", "last")
    ]
    both_hooks = pre_stop(f"{await_note('first hook')}; {await_note('last hook')}")
    app = container("app", signs_off("app"), lifecycle=both_hooks)

    ended = stop(cluster, cluster.start(sharing_pod(app, init=sidecars)), LONG_GRACE)

    notes = last_report(ended)
    assert sorted(notes[:2]) == ["first hook", "last hook"]
    assert notes[2::2] == ["app SIGTERM", "last SIGTERM", "first SIGTERM"]


@cluster_case("lifecycle/sidecars/dead-middle-breaks-the-chain", needs=SIDECARS, seconds=18)
def test_the_neighbours_of_a_dead_sidecar_stop_together(cluster):
    """A sidecar waits only for the next one, so the neighbours of a dead one stop together."""
    crashes_once_app_runs = "until [ -f /shared/started ]; do sleep 0.5; done; exit 1"
    sidecars = [
        sidecar("first", signs_off("first")),
        sidecar("middle", crashes_once_app_runs),
        sidecar("last", signs_off("last", await_note("first SIGTERM"))),
    ]
    app = container("app", f"touch /shared/started; {signs_off('app')}")
    created = cluster.apply(sharing_pod(app, init=sidecars))
    cluster.wait_for_event(created, "BackOff")

    notes = last_report(stop(cluster, created, LONG_GRACE))

    assert notes[:2] == ["app SIGTERM", "app exits"]
    assert notes.index("first SIGTERM") < notes.index("last exits")


@cluster_case(
    "lifecycle/sidecars/stop-promptly-when-deleted-during-init", needs=SIDECARS, seconds=9
)
def test_a_sidecar_does_not_wait_for_one_that_never_started(cluster):
    """In a pod deleted during initialization, a sidecar does not wait for those yet to start.

    kubernetes/kubernetes#125880: the kubelet of 1.29.4 waits for the exit of a later sidecar that
    never ran, so the earlier one is signalled only when the grace period is over.
    """
    grace = 40
    inits = [
        sidecar("early-sidecar", stops_after(0)),
        container("setup", f"trap 'exit 1' TERM; {ANNOUNCE_TRAP}; {IDLE}"),
        sidecar("late-sidecar"),
    ]
    pending = cluster.apply(pod(init=inits, held=True))
    wait_until_running(cluster, pending, "setup")

    ended = stop(cluster, pending, grace)

    waited = seconds_from_deletion(cluster, ended, "early-sidecar SIGTERM")
    if waited >= grace - 10:
        raise AssertionError(
            f"early-sidecar got SIGTERM only {waited} s after the pod's deletion, with a grace "
            f"period of {grace} s. The pod was deleted while the init container setup ran, so "
            "late-sidecar and app had never started and there was nothing to wait for. This "
            "kubelet waits for containers that never ran, and so holds such a pod for its whole "
            "grace period (kubernetes/kubernetes#125880)."
        )
