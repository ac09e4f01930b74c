"""The owner garbage collector: deletes what has lost its owners, and serves two finalizers.

Background: the owner goes at once and its dependents follow. Foreground: the owner waits under
`foregroundDeletion` until its blocking dependents have gone. Orphan: it waits under `orphan`
until no dependent refers to it.
"""

from collections.abc import Iterator
from enum import Enum, auto
from functools import partial
from typing import TypeAlias

from podproof.apiserver import Change
from podproof.kube.client import MERGE_PATCH
from podproof.kube.objects import Object, is_deleting, key_of, name_of, namespace_of, uid_of
from podproof.kube.resources import BUILT_IN, EVENTS, Resource
from podproof.reference import owner_patches
from podproof.simulation.controllers.index import Index
from podproof.simulation.loops import WorkQueue
from podproof.simulation.world import World

_Address: TypeAlias = tuple[Resource, str]

_FOREGROUND = "foregroundDeletion"
_ORPHAN = "orphan"
_COLLECTED = {(r.api_version, r.kind): r for r in BUILT_IN if r != EVENTS}
# Every real cluster serves these kinds and the fake holds none, so such an owner is surely gone.
_NEVER_PRESENT = {
    ("apps/v1", "DaemonSet"),
    ("apps/v1", "Deployment"),
    ("apps/v1", "StatefulSet"),
    ("batch/v1", "CronJob"),
    ("batch/v1", "Job"),
    ("v1", "PersistentVolumeClaim"),
    ("v1", "Service"),
}


class _Owner(Enum):
    PRESENT = auto()
    GONE = auto()
    WAITING = auto()
    """It is being deleted in the foreground."""
    UNRESOLVABLE = auto()
    """Its kind is not served, or is namespaced while the dependent is not."""


class OwnerCollector:
    def __init__(self, world: World) -> None:
        self._client = world.client("generic-garbage-collector")
        self._queue: WorkQueue[_Address] = WorkQueue(world.clock, world.seconds, self._sync)
        self._objects: dict[Resource, dict[str, Object]] = {}
        self._by_owner: dict[Resource, Index[str]] = {}
        for resource in _COLLECTED.values():
            informer = world.informer(resource)
            self._objects[resource] = informer.objects
            self._by_owner[resource] = Index(informer, _owner_uids)
            informer.on_change(partial(self._changed, resource))

    def _changed(self, resource: Resource, change: Change) -> None:
        obj, previous = change.object, change.previous
        if change.type == "DELETED":
            self._wake_dependents(obj)
            self._wake_waiting_owners(previous or obj)
            return
        owners_changed = _references(obj) != (_references(previous) if previous else [])
        if owners_changed or _waits(obj, _FOREGROUND) or _waits(obj, _ORPHAN):
            self._queue.add((resource, key_of(obj)))
        if previous and owners_changed:
            self._wake_waiting_owners(previous)
        if _waits(obj, _FOREGROUND) and not (previous and _waits(previous, _FOREGROUND)):
            self._wake_dependents(obj)

    def _wake_dependents(self, owner: Object) -> None:
        for resource, dependent in self._dependents(owner):
            self._queue.add((resource, key_of(dependent)))

    def _wake_waiting_owners(self, dependent: Object) -> None:
        for reference in _references(dependent):
            address = _address(dependent, reference)
            if address and self._classify(dependent, reference) is _Owner.WAITING:
                self._queue.add(address)

    def _sync(self, address: _Address) -> None:
        resource, key = address
        if (obj := self._objects[resource].get(key)) is None:
            return
        if not is_deleting(obj):
            self._collect(resource, obj)
        elif _waits(obj, _ORPHAN):
            for dependent in list(self._dependents(obj)):
                self._disown(*dependent, [uid_of(obj)])
            self._lift(resource, obj, _ORPHAN)
        elif _waits(obj, _FOREGROUND) and not self._is_blocked(obj):
            self._lift(resource, obj, _FOREGROUND)

    def _collect(self, resource: Resource, obj: Object) -> None:
        owners = {entry["uid"]: self._classify(obj, entry) for entry in _references(obj)}
        lost = [uid for uid, state in owners.items() if state is not _Owner.PRESENT]
        if not lost or _Owner.UNRESOLVABLE in owners.values():
            return
        if len(lost) < len(owners):
            self._disown(resource, obj, lost)
        elif _Owner.WAITING in owners.values() and any(self._dependents(obj)):
            if any(_waits(dependent, _FOREGROUND) for _, dependent in self._dependents(obj)):
                # This may be a cycle, in which every member would wait for the next for ever.
                unblocked = [entry | {"blockOwnerDeletion": False} for entry in _references(obj)]
                self._set_metadata(resource, obj, ownerReferences=unblocked)
            self._delete(resource, obj, "Foreground")
        else:
            self._delete(resource, obj, _own_policy(obj))

    def _classify(self, dependent: Object, reference: Object) -> _Owner:
        address = _address(dependent, reference)
        if address is None:
            absent = (reference["apiVersion"], reference["kind"]) in _NEVER_PRESENT
            return _Owner.GONE if absent and namespace_of(dependent) else _Owner.UNRESOLVABLE
        resource, key = address
        owner = self._objects[resource].get(key)
        if owner is None or uid_of(owner) != reference["uid"]:
            return _Owner.GONE
        return _Owner.WAITING if _waits(owner, _FOREGROUND) else _Owner.PRESENT

    def _dependents(self, owner: Object) -> Iterator[tuple[Resource, Object]]:
        for resource, index in self._by_owner.items():
            for dependent in index[uid_of(owner)].values():
                yield resource, dependent

    def _is_blocked(self, owner: Object) -> bool:
        return any(
            reference["uid"] == uid_of(owner) and reference.get("blockOwnerDeletion")
            for _, dependent in self._dependents(owner)
            for reference in _references(dependent)
        )

    def _disown(self, resource: Resource, obj: Object, owner_uids: list[str]) -> None:
        patch = owner_patches.remove_owners_patch(uid_of(obj), owner_uids)
        self._client.patch(resource, namespace_of(obj), name_of(obj), patch)

    def _lift(self, resource: Resource, obj: Object, finalizer: str) -> None:
        rest = [entry for entry in _finalizers(obj) if entry != finalizer]
        self._set_metadata(resource, obj, finalizers=rest or None)

    def _set_metadata(self, resource: Resource, obj: Object, **fields: object) -> None:
        patch = {"metadata": fields}
        self._client.patch(resource, namespace_of(obj), name_of(obj), patch, "", MERGE_PATCH)

    def _delete(self, resource: Resource, obj: Object, policy: str) -> None:
        options = {"propagationPolicy": policy, "preconditions": {"uid": uid_of(obj)}}
        self._client.delete(resource, namespace_of(obj), name_of(obj), options)


def _references(obj: Object) -> list[Object]:
    return obj["metadata"].get("ownerReferences") or []


def _finalizers(obj: Object) -> list[str]:
    return obj["metadata"].get("finalizers") or []


def _owner_uids(obj: Object) -> list[str]:
    return [reference["uid"] for reference in _references(obj)]


def _waits(obj: Object, finalizer: str) -> bool:
    return is_deleting(obj) and finalizer in _finalizers(obj)


def _own_policy(obj: Object) -> str:
    if _ORPHAN in _finalizers(obj):
        return "Orphan"
    return "Foreground" if _FOREGROUND in _finalizers(obj) else "Background"


def _address(dependent: Object, reference: Object) -> _Address | None:
    """Where the owner would be: a namespaced one can only be beside its dependent."""
    resource = _COLLECTED.get((reference["apiVersion"], reference["kind"]))
    if resource is None:
        return None
    if not resource.namespaced:
        return resource, reference["name"]
    namespace = namespace_of(dependent)
    return (resource, f"{namespace}/{reference['name']}") if namespace else None
