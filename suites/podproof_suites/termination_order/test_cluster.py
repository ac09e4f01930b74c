from podproof.cases import on_cluster
from podproof.kube.pods import is_finished
from podproof_fixtures.pods import container, pod, sidecar
from podproof_fixtures.scripts import stops_after
from podproof_suites.termination_order.cases import CASES

# The API tells time in whole seconds, so each of the table's seconds lasts this long here.
STRETCH = 3


@on_cluster(CASES)
def test_containers_are_signalled_in_order(cluster, case):
    script = stops_after(STRETCH)
    sidecars = [sidecar(name, script) for name in case.sidecars]
    running = cluster.start(pod("pod", container("main", script), init=sidecars, held=True))

    cluster.delete(running, grace=case.grace * STRETCH)
    cluster.wait_for(running, is_finished, "stop")

    timeline = cluster.timeline(running)
    for first, second in case.after:
        timeline.assert_order(f"{first} exited", f"{second} SIGTERM")
    for first, second in case.not_after:
        timeline.assert_order(f"{second} SIGTERM", f"{first} exited", strict=True)
    waited = timeline["main SIGTERM"].seconds - timeline["deleted"].seconds
    assert waited < 15, "the main container has nothing to wait for"
