"""Stopping a held pod, and reading how its containers ended."""

from podproof import Cluster
from podproof.kube.objects import Object, dig, is_deleting
from podproof.kube.pods import container_statuses, has_stopped
from podproof.kube.times import SECOND, parse_timestamp
from podproof_fixtures.scripts import IDLE, NOTE_SIGTERM

LONG_GRACE = 600
"""Far longer than any wait, so a case fails if the kubelet sits it out."""

OUTLIVES_SIGTERM = f"trap '{NOTE_SIGTERM}' TERM; while true; do {IDLE}; done"


def pre_stop(script: str) -> Object:
    """A container's `lifecycle`."""
    return {"preStop": {"exec": {"command": ["sh", "-c", script]}}}


def stop(cluster: Cluster, pod: Object, grace: int | None = None) -> Object:
    """Delete a held pod, and return it in its final phase."""
    __tracebackhide__ = True
    cluster.delete(pod, grace=grace)
    return cluster.wait_for(pod, has_stopped, "stop")


def run_to_end(cluster: Cluster, pod: Object) -> Object:
    __tracebackhide__ = True
    return cluster.wait_for(cluster.apply(pod), has_stopped, "reach a final phase")


def wait_until_running(cluster: Cluster, pod: Object, name: str, restarts: int = 0) -> Object:
    __tracebackhide__ = True

    def runs(seen: Object) -> bool:
        status = container_statuses(seen).get(name)
        return bool(dig(status, "state", "running")) and dig(status, "restartCount") == restarts

    return cluster.wait_for(pod, runs, f"run {name} after {restarts} restarts")


def ending(pod: Object, name: str = "app") -> Object:
    """The container's `terminated` state."""
    state = container_statuses(pod)[name]["state"]
    assert "terminated" in state, f"{name} has not ended: {state}"
    return dict(state["terminated"])


def seconds_from_deletion(cluster: Cluster, pod: Object, moment: str) -> int:
    """Until a container's SIGTERM or exit, by the cluster's own clocks: no watch's lag is in it."""
    __tracebackhide__ = True
    timeline = cluster.timeline(pod)
    metadata = next(filter(is_deleting, timeline.pods))["metadata"]
    due: int = parse_timestamp(metadata["deletionTimestamp"]) // SECOND
    stamp = timeline[moment].stamp
    assert stamp is not None, f"the node reported no time for {moment}"
    return stamp - due + int(metadata["deletionGracePeriodSeconds"])
