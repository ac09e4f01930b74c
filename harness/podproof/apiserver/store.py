"""The objects, one revision counter for them all, and a bounded history of each kind's changes."""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from podproof.apiserver import statuses
from podproof.kube.objects import Object, key_of, name_of, namespace_of
from podproof.kube.resources import Resource

HISTORY_LENGTH = 2048


@dataclass(frozen=True, slots=True)
class Change:
    """One write. When `DELETED`, `object` is the last state with the deletion's version."""

    type: Literal["ADDED", "MODIFIED", "DELETED"]
    resource: Resource
    object: Object
    previous: Object | None


def revision_of(obj: Object) -> int:
    return int(obj["metadata"]["resourceVersion"])


def at_revision(obj: Object, revision: int) -> Object:
    return {**obj, "metadata": {**obj["metadata"], "resourceVersion": str(revision)}}


class _Table:
    def __init__(self) -> None:
        self.namespaces: dict[str, dict[str, Object]] = {}
        self.history: deque[Change] = deque()
        self.forgotten_up_to = 0


class Store:
    def __init__(self) -> None:
        # Never 0, which in a request means "any version".
        self.revision = 1
        self._tables: defaultdict[Resource, _Table] = defaultdict(_Table)
        self._handlers: defaultdict[Resource | None, dict[object, Callable[[Change], None]]]
        self._handlers = defaultdict(dict)

    def find(self, resource: Resource, namespace: str, name: str) -> Object | None:
        objects = self._tables[resource].namespaces.get(namespace)
        return objects.get(name) if objects else None

    def get(self, resource: Resource, namespace: str, name: str) -> Object:
        if (obj := self.find(resource, namespace, name)) is None:
            raise statuses.not_found(resource, name)
        return obj

    def snapshot(self, resource: Resource, namespace: str, revision: int) -> list[Object]:
        """The objects of one namespace, or with none of all, as of `revision`, in key order."""
        namespaces = self._tables[resource].namespaces
        scope = [namespaces.get(namespace, {})] if namespace else namespaces.values()
        objects = {key_of(obj): obj for names in scope for obj in names.values()}
        for change in reversed(self.changes_since(resource, revision)):
            if namespace and namespace_of(change.object) != namespace:
                continue
            if change.previous is None:
                del objects[key_of(change.object)]
            else:
                objects[key_of(change.object)] = change.previous
        return [objects[key] for key in sorted(objects)]

    def changes_since(self, resource: Resource, revision: int) -> list[Change]:
        table = self._tables[resource]
        if revision < table.forgotten_up_to:
            message = f"too old resource version: {revision} ({table.forgotten_up_to})"
            raise statuses.expired(message)
        newest_first = reversed(table.history)
        return list(takewhile(lambda c: revision_of(c.object) > revision, newest_first))[::-1]

    def forget_history(self, resource: Resource) -> None:
        self.revision += 1  # So that even the newest version seen so far is too old.
        self._tables[resource].history.clear()
        self._tables[resource].forgotten_up_to = self.revision

    def put(self, resource: Resource, obj: Object) -> Object:
        table = self._tables[resource]
        objects = table.namespaces.setdefault(namespace_of(obj), {})
        name = name_of(obj)
        previous = objects.get(name)
        self.revision += 1
        stored = objects[name] = at_revision(obj, self.revision)
        self._announce(
            table, Change("MODIFIED" if previous else "ADDED", resource, stored, previous)
        )
        return stored

    def remove(self, resource: Resource, obj: Object) -> Object:
        table = self._tables[resource]
        namespace = namespace_of(obj)
        previous = table.namespaces[namespace].pop(name_of(obj))
        if not table.namespaces[namespace]:
            del table.namespaces[namespace]
        self.revision += 1
        last = at_revision(previous, self.revision)
        self._announce(table, Change("DELETED", resource, last, previous))
        return last

    def subscribe(
        self, resource: Resource | None, handler: Callable[[Change], None]
    ) -> Callable[[], None]:
        handlers, token = self._handlers[resource], object()
        handlers[token] = handler

        def unsubscribe() -> None:
            handlers.pop(token, None)

        return unsubscribe

    def _announce(self, table: _Table, change: Change) -> None:
        table.history.append(change)
        if len(table.history) > HISTORY_LENGTH:
            table.forgotten_up_to = revision_of(table.history.popleft().object)
        # A copy, since a handler may unsubscribe.
        for handler in (*self._handlers[change.resource].values(), *self._handlers[None].values()):
            handler(change)
