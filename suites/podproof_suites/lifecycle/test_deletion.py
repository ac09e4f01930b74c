"""When a deleted pod leaves the API: after its containers, by force, or with nothing to stop."""

from podproof.cases import cluster_case
from podproof.kube.objects import dig, uid_of
from podproof.kube.pods import container_statuses
from podproof_fixtures.pods import container, pod
from podproof_fixtures.scripts import ANNOUNCE_TRAP, IDLE, stops_after
from podproof_suites.lifecycle.scripted import LONG_GRACE, OUTLIVES_SIGTERM
from podproof_suites.lifecycle.statuses import ending
from podproof_suites.lifecycle.waits import run_to_end, stop, wait_until_running
from podproof_suites.support.traps import once_trapping


@cluster_case("lifecycle/deletion/removed-once-stopped", seconds=10)
def test_the_pod_goes_once_it_has_stopped(cluster):
    """A deleted pod stays until its containers have exited, and goes without using up its grace."""
    running = cluster.start(pod("pod", container("app", stops_after(2))))

    cluster.delete(once_trapping(cluster, running), grace=LONG_GRACE)
    cluster.wait_until_gone(running)

    cluster.timeline(running).assert_order("app exited", "phase=Succeeded", "removed")


@cluster_case("lifecycle/deletion/force-frees-the-name", seconds=10)
def test_forced_deletion_does_not_wait(cluster):
    """A grace period of 0 removes a running pod at once, and a new pod can take its name."""
    manifest = pod("pod", container("app", stops_after(1)))
    first = cluster.start(manifest)

    cluster.delete(first, grace=0)

    assert cluster.get(first) is None
    assert uid_of(cluster.start(manifest)) != uid_of(first)


@cluster_case("lifecycle/deletion/force-still-sends-sigterm", seconds=8)
def test_forced_deletion_still_signals(cluster):
    """Even after a forced deletion, the kubelet sends SIGTERM before it kills."""
    app = container("app", f"trap 'exit 0' TERM; {ANNOUNCE_TRAP}; {IDLE}")
    running = cluster.start(pod("pod", app, held=True))

    ended = stop(cluster, running, grace=0)

    assert ending(ended)["exitCode"] == 0


@cluster_case("lifecycle/deletion/grace-only-shrinks", seconds=6)
def test_a_second_deletion_can_only_hurry(cluster):
    """Deleting a terminating pod again can shorten its grace period, but not lengthen it."""
    running = cluster.start(pod("pod", container("app", OUTLIVES_SIGTERM)))

    def grace_after_asking(seconds):
        cluster.delete(running, grace=seconds)
        return cluster.get(running)["metadata"]["deletionGracePeriodSeconds"]

    assert [grace_after_asking(seconds) for seconds in (60, 90, 45)] == [60, 60, 45]
    cluster.delete(running, grace=0)


@cluster_case("lifecycle/deletion/finished-pod-goes-at-once", seconds=6)
def test_a_finished_pod_has_no_grace(cluster):
    """A pod in a final phase is removed by the delete request itself."""
    ended = run_to_end(cluster, pod("pod", container("app", "true"), restartPolicy="Never"))

    cluster.delete(ended, grace=LONG_GRACE)

    assert cluster.get(ended) is None


@cluster_case("lifecycle/deletion/unscheduled-pod-goes-at-once", seconds=1)
def test_an_unscheduled_pod_has_no_grace(cluster):
    """A pod that no node has is removed by the delete request itself."""
    pending = cluster.apply(pod(nodeSelector={"podproof.dev/no-such-node": "true"}))

    cluster.delete(pending, grace=LONG_GRACE)

    assert cluster.get(pending) is None


@cluster_case("lifecycle/deletion/while-waiting-for-a-volume", seconds=6)
def test_a_pod_that_never_started_fails(cluster):
    """A pod deleted before it could start ends Failed, its container counted as killed."""
    app = container(volumeMounts=[{"name": "settings", "mountPath": "/settings"}])
    volumes = [{"name": "settings", "configMap": {"name": "absent"}}]
    pending = cluster.apply(pod("pod", app, volumes=volumes, held=True))
    cluster.wait_for_event(pending, "FailedMount")

    ended = stop(cluster, pending, LONG_GRACE)

    assert ended["status"]["phase"] == "Failed"
    assert (ending(ended)["exitCode"], ending(ended)["reason"]) == (137, "ContainerStatusUnknown")


@cluster_case("lifecycle/deletion/during-init", seconds=8)
def test_deletion_ends_initialization(cluster):
    """Deletion signals a running init container. Though it exits 0, nothing starts after it."""
    pending = cluster.apply(pod(init=[container("setup", stops_after(1))], held=True))
    wait_until_running(cluster, pending, "setup")

    ended = stop(cluster, pending, LONG_GRACE)

    timeline = cluster.timeline(ended)
    assert "setup SIGTERM" in timeline
    assert "app started" not in timeline
    assert (ending(ended, "setup")["exitCode"], ended["status"]["phase"]) == (0, "Failed")


@cluster_case("lifecycle/deletion/during-back-off", seconds=10)
def test_deletion_ends_a_crash_loop(cluster):
    """A pod deleted while its container waits out a back-off ends Failed, with the last exit."""
    crashing = cluster.apply(pod("pod", container("app", "exit 3"), held=True))
    cluster.wait_for_event(crashing, "BackOff")

    ended = stop(cluster, crashing, LONG_GRACE)

    assert (ended["status"]["phase"], ending(ended)["exitCode"]) == ("Failed", 3)


@cluster_case("lifecycle/deletion/nothing-restarts", seconds=12)
def test_nothing_restarts_in_a_terminating_pod(cluster):
    """A container that exits while its pod is terminating is not restarted, even under Always."""
    quick, slow = container("quick", stops_after(0, 1)), container("slow", stops_after(5))
    running = cluster.start(pod("pod", quick, slow, held=True, restartPolicy="Always"))

    ended = stop(cluster, running, LONG_GRACE)

    status = container_statuses(ended)["quick"]
    assert (status["restartCount"], dig(status, "state", "terminated", "exitCode")) == (0, 1)
