"""Runs the reference's replica sync for ReplicaSets or for ReplicationControllers.

Owners and orphans find each other through an anchor: one label that the owner's selector
insists on, or just the namespace if it insists on none. An orphan is filed under all its labels.
"""

from typing import TypeAlias

from podproof.apiserver import Change
from podproof.kube.objects import (
    Object,
    controller_of,
    dig,
    is_deleting,
    key_of,
    labels_of,
    namespace_of,
    uid_of,
)
from podproof.kube.resources import PODS, Resource
from podproof.reference.replicas import ReplicaSync, selector_of
from podproof.simulation.clock import Timer
from podproof.simulation.controllers.index import Index
from podproof.simulation.loops import WorkQueue
from podproof.simulation.world import World

_Anchor: TypeAlias = tuple[str, ...]


class ReplicaLoop:
    def __init__(self, world: World, resource: Resource, component: str) -> None:
        owners, pods = world.informer(resource), world.informer(PODS)
        self._clock = world.clock
        self._kind = resource.kind
        self._owners = owners.objects
        self._pods = pods.objects
        self._owners_by_anchor = Index(owners, lambda owner: [_anchor_of(owner)])
        self._orphans = Index(pods, _orphan_anchors)
        self._owned = Index(pods, _controller_terms)
        self._replicas = ReplicaSync(
            resource, world.clock, world.client(component), world.recorder(component), self._related
        )
        self._queue: WorkQueue[str] = WorkQueue(world.clock, world.seconds, self._sync)
        self._alarms: dict[str, Timer] = {}
        owners.on_change(self._owner_changed)
        pods.on_change(self._pod_changed)
        for key in self._owners:
            self._queue.add(key)

    def _sync(self, key: str) -> None:
        if alarm := self._alarms.pop(key, None):
            alarm.cancel()
        if (owner := self._owners.get(key)) is None:
            return
        owned = self._owned[namespace_of(owner), uid_of(owner)]
        orphans = self._orphans[_anchor_of(owner)]
        seconds = self._replicas.sync(owner, [*owned.values(), *orphans.values()])
        if seconds is not None:
            self._alarms[key] = self._clock.call_later(seconds, lambda: self._queue.add(key))

    def _owner_changed(self, change: Change) -> None:
        if change.type == "DELETED":
            self._replicas.expectations.forget(key_of(change.object))
        self._queue.add(key_of(change.object))

    def _pod_changed(self, change: Change) -> None:
        pod = change.object
        if change.previous and (former := self._owner_key(change.previous)):
            self._queue.add(former)
        if key := self._owner_key(pod):
            if change.type == "DELETED" or is_deleting(pod):
                self._replicas.expectations.observe_deletion(key, key_of(pod))
            elif change.type == "ADDED":
                self._replicas.expectations.lower_by(key, adds=1)
            self._queue.add(key)
        elif self._owners and change.type != "DELETED":
            self._offer(pod)

    def _offer(self, pod: Object) -> None:
        for anchor in _orphan_anchors(pod):
            for key, owner in self._owners_by_anchor[anchor].items():
                if selector_of(owner).matches(labels_of(pod)):
                    self._queue.add(key)

    def _owner_key(self, pod: Object) -> str | None:
        reference = controller_of(pod)
        if reference is None or reference["kind"] != self._kind:
            return None
        key = f"{namespace_of(pod)}/{reference['name']}"
        return key if dig(self._owners.get(key), "metadata", "uid") == reference["uid"] else None

    def _related(self, owner: Object) -> list[Object]:
        parent = _controller_terms(owner)
        if not parent:
            return []
        selectors = [
            selector_of(sibling)
            for sibling in self._owners.values()
            if _controller_terms(sibling) == parent
        ]
        return [
            pod
            for pod in self._pods.values()
            if namespace_of(pod) == namespace_of(owner)
            and any(selector.matches(labels_of(pod)) for selector in selectors)
        ]


def _anchor_of(owner: Object) -> _Anchor:
    for requirement in selector_of(owner).requirements:
        if requirement.operator == "In" and len(requirement.values) == 1:
            return namespace_of(owner), requirement.key, requirement.values[0]
    return (namespace_of(owner),)


def _orphan_anchors(pod: Object) -> list[_Anchor]:
    if controller_of(pod):
        return []
    namespace = namespace_of(pod)
    return [(namespace,), *((namespace, *label) for label in labels_of(pod).items())]


def _controller_terms(obj: Object) -> list[tuple[str, str]]:
    reference = controller_of(obj)
    return [(namespace_of(obj), reference["uid"])] if reference else []
