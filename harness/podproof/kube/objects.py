"""Kubernetes objects as plain JSON dicts, and the questions that every layer asks of them."""

from collections.abc import Mapping
from sys import intern
from typing import Any, TypeAlias, TypeVar

from podproof.kube.bodies import Condition

Object: TypeAlias = dict[str, Any]
Readable: TypeAlias = Mapping[str, Any]
"""An `Object`, or one of the typed `bodies`."""

_Json = TypeVar("_Json")


def clone(value: _Json) -> _Json:
    """Copy a JSON value, several times faster than `copy.deepcopy`."""
    source: Any = value
    copy: Any = source
    if type(source) is dict:
        copy = {key: clone(item) for key, item in source.items()}
    elif type(source) is list:
        copy = [clone(item) for item in source]
    return copy  # type: ignore[no-any-return]


def dig(value: Any, *path: str, default: Any = None) -> Any:
    """The value at `path`, or `default` where a step is missing or null."""
    for key in path:
        if not isinstance(value, dict) or (value := value.get(key)) is None:
            return default
    return value


def entries_in(value: object) -> list[Object]:
    """The maps in a list from a manifest that the server has yet to validate."""
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def without(obj: Readable, *keys: str) -> Object:
    return {key: value for key, value in obj.items() if key not in keys}


def same_json(one: Any, other: Any) -> bool:
    """Like `==`, except that `true` is not 1 and `false` is not 0."""
    if one is other or one != other:
        return one is other
    if isinstance(one, dict):
        return all(same_json(value, other[key]) for key, value in one.items())
    if isinstance(one, list):
        return all(map(same_json, one, other))
    return isinstance(one, bool) == isinstance(other, bool)


def name_of(obj: Readable) -> str:
    return str(obj["metadata"].get("name") or "")


def namespace_of(obj: Readable) -> str:
    return str(obj["metadata"].get("namespace") or "")


def uid_of(obj: Readable) -> str:
    return str(obj["metadata"].get("uid") or "")


def key_of(obj: Readable) -> str:
    """`namespace/name`, or the bare name of a cluster-wide object."""
    namespace, name = obj["metadata"].get("namespace"), obj["metadata"].get("name") or ""
    # Interned, as a dozen indexes hold the key of each pod.
    return intern(f"{namespace}/{name}") if namespace else str(name)


def labels_of(obj: Readable) -> dict[str, str]:
    return obj["metadata"].get("labels") or {}


def is_deleting(obj: Readable) -> bool:
    return obj["metadata"].get("deletionTimestamp") is not None


def controller_of(obj: Readable) -> Object | None:
    """The owner reference that has `controller: true`."""
    owners: list[Object] = obj["metadata"].get("ownerReferences") or []
    for owner in owners:
        if owner.get("controller"):
            return owner
    return None


def condition(obj: Readable, kind: str) -> Condition | None:
    conditions: list[Condition] = dig(obj, "status", "conditions", default=[])
    for entry in conditions:
        if entry.get("type") == kind:
            return entry
    return None


def condition_is_true(obj: Readable, kind: str) -> bool:
    return dig(condition(obj, kind), "status") == "True"  # type: ignore[no-any-return]


def transition_time(obj: Readable, kind: str, status: str, now: str) -> str:
    """The `lastTransitionTime` of a condition that is being written: it moves only on a flip."""
    old = condition(obj, kind) or {}
    return (old.get("lastTransitionTime") if old.get("status") == status else None) or now
