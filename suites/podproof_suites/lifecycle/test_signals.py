"""Which process is signalled when a container stops, and what becomes of it."""

from podproof.cases import cluster_case
from podproof_fixtures.pods import container, pod
from podproof_fixtures.scripts import IDLE, NOTE_SIGTERM, stops_after
from podproof_suites.lifecycle.notes import await_note, signs_off
from podproof_suites.lifecycle.scripted import LONG_GRACE, sharing_pod
from podproof_suites.lifecycle.statuses import ending, last_report, seconds_from_deletion
from podproof_suites.lifecycle.waits import stop


@cluster_case("lifecycle/signals/deletion-sends-sigterm", seconds=8)
def test_deletion_sends_sigterm(cluster):
    """Deleting a pod sends SIGTERM, and the status has the exit code that the handler chose."""
    running = cluster.start(pod("pod", container("app", stops_after(0, 7)), held=True))

    ended = stop(cluster, running, LONG_GRACE)

    cluster.timeline(ended).assert_order("deleted", "app SIGTERM", "app exited")
    assert ending(ended)["exitCode"] == 7


@cluster_case("lifecycle/signals/no-trap-ends-with-137", seconds=12)
def test_a_first_process_with_no_trap_is_killed(cluster):
    """A first process with no handler ignores SIGTERM, and is killed with 137 after the grace."""
    running = cluster.start(pod("pod", container("app", "exec sleep 3600"), held=True))

    ended = stop(cluster, running, grace=4)

    assert (ending(ended)["exitCode"], ending(ended)["reason"]) == (137, "Error")
    assert seconds_from_deletion(cluster, ended, "app exited") >= 4


@cluster_case("lifecycle/signals/only-the-first-process", seconds=10)
def test_children_are_not_signalled(cluster):
    """SIGTERM goes to a container's first process, and not to its children."""
    child = f"(trap 'echo child >> /dev/termination-log' TERM; {IDLE}) &"
    running = cluster.start(pod("pod", container("app", f"{child} {stops_after(2)}"), held=True))

    ended = stop(cluster, running)

    assert "app SIGTERM" in cluster.timeline(ended)
    assert "child" not in ending(ended)["message"]


@cluster_case("lifecycle/signals/foreground-command-defers-the-trap", seconds=10)
def test_a_foreground_command_defers_the_trap(cluster):
    """A shell that waits for a foreground command never gets to its trap, and is killed."""
    script = f"trap '{NOTE_SIGTERM}; exit 0' TERM; sleep 3600"
    running = cluster.start(pod("pod", container("app", script), held=True))

    ended = stop(cluster, running, grace=3)

    assert ending(ended)["exitCode"] == 137
    assert "app SIGTERM" not in cluster.timeline(ended)


@cluster_case("lifecycle/signals/regular-containers-together", seconds=9)
def test_regular_containers_are_signalled_together(cluster):
    """No regular container waits for another: each is signalled while the others still run."""
    one = container("one", signs_off("one", await_note("two SIGTERM")))
    two = container("two", signs_off("two", await_note("one SIGTERM")))

    ended = stop(cluster, cluster.start(sharing_pod(one, two)), LONG_GRACE)

    assert sorted(last_report(ended)[:2]) == ["one SIGTERM", "two SIGTERM"]
