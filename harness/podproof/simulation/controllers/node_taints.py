"""Keeps a Node's NoSchedule taints in step with its Ready condition and `spec.unschedulable`."""

from podproof.kube.objects import Object, condition, name_of
from podproof.kube.resources import NODES
from podproof.kube.times import timestamp
from podproof.simulation.loops import WorkQueue
from podproof.simulation.world import World

_UNSCHEDULABLE = "node.kubernetes.io/unschedulable"
_BY_READY_STATUS = {
    "False": "node.kubernetes.io/not-ready",
    "Unknown": "node.kubernetes.io/unreachable",
}
_MANAGED = {_UNSCHEDULABLE, *_BY_READY_STATUS.values()}


class NodeTaints:
    def __init__(self, world: World) -> None:
        self._clock = world.clock
        self._client = world.client("node-controller")
        self._nodes = world.informer(NODES)
        self._queue: WorkQueue[str] = WorkQueue(world.clock, world.seconds, self._sync)
        self._nodes.on_change(lambda change: self._queue.add(name_of(change.object)))

    def _sync(self, name: str) -> None:
        if (node := self._nodes.objects.get(name)) is None:
            return
        taints, due = node["spec"].get("taints", []), _due(node)
        present = {taint["key"] for taint in taints if _is_managed(taint)}
        if present == due:
            return
        kept = [taint for taint in taints if not _is_managed(taint) or taint["key"] in due]
        now = timestamp(self._clock.now)
        added = [
            {"key": key, "effect": "NoSchedule", "timeAdded": now} for key in sorted(due - present)
        ]
        self._client.update(NODES, "", node | {"spec": node["spec"] | {"taints": kept + added}})


def _is_managed(taint: Object) -> bool:
    return taint["effect"] == "NoSchedule" and taint["key"] in _MANAGED


def _due(node: Object) -> set[str]:
    keys = {_UNSCHEDULABLE} if node["spec"].get("unschedulable") else set()
    if (ready := condition(node, "Ready")) and ready["status"] in _BY_READY_STATUS:
        keys.add(_BY_READY_STATUS[ready["status"]])
    return keys
