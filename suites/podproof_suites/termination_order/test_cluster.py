from podproof.cases import on_cluster
from podproof.kube.pods import has_stopped
from podproof_fixtures.pods import container, pod, sidecar
from podproof_fixtures.scripts import stops_after
from podproof_suites.support.traps import once_trapping
from podproof_suites.termination_order.cases import CASES

# The API tells time in whole seconds and a busy node takes several to stop a container, so the
# table's grace period is stretched.
STRETCH = 6
NEVER = 3600


@on_cluster(CASES)
def test_containers_are_signalled_in_order(cluster, case):
    # Where the grace period is meant to run out, sidecars hang: then no exit races with a kill.
    script = stops_after(NEVER if case.grace in case.waits.values() else 1)
    sidecars = [sidecar(name, script) for name in case.sidecars]
    main = container("main", stops_after(1))
    running = cluster.start(pod("pod", main, init=sidecars, held=True))

    cluster.delete(once_trapping(cluster, running), grace=case.grace * STRETCH)
    cluster.wait_for(running, has_stopped, "stop")

    timeline = cluster.timeline(running)
    for first, second in case.after:
        timeline.assert_order(f"{first} exited", f"{second} SIGTERM")
    for first, second in case.not_after:
        timeline.assert_order(f"{second} SIGTERM", f"{first} exited", strict=True)
    waited = timeline["main SIGTERM"].seconds - timeline["deleted"].seconds
    assert waited < 15, "the main container has nothing to wait for"
