"""Compares objects with a fragment of one, such as a merge patch."""

from typing import Any

from podproof.kube.objects import Object


def holds(value: Any, fragment: Any, merging: bool) -> bool:
    """Whether `value` is as the fragment asks. With `merging`, a list may have other items too."""
    if isinstance(fragment, dict):
        fields = value if isinstance(value, dict) else {}
        return all(holds(fields.get(key), part, merging) for key, part in fragment.items())
    if isinstance(fragment, list):
        items = value if isinstance(value, list) else []
        if merging:
            return all(any(holds(item, part, merging) for item in items) for part in fragment)
        pairs = zip(items, fragment, strict=False)
        return len(items) == len(fragment) and all(holds(*pair, merging) for pair in pairs)
    # The API leaves out most fields that are empty or zero.
    return bool(value == fragment or (value is None and not fragment))


def touches(fragment: Any, old: Any, new: Any) -> bool:
    """Whether `old` and `new` differ anywhere that the fragment could reach."""
    if not isinstance(fragment, dict) or any(key.startswith("$") for key in fragment):
        return bool(old != new)
    old, new = (side if isinstance(side, dict) else {} for side in (old, new))
    return any(touches(part, old.get(key), new.get(key)) for key, part in fragment.items())


def difference(old: Object, new: Object) -> Object:
    """The merge patch that turns one into the other."""
    patch: Object = {}
    for key in old.keys() | new.keys():
        before, after = old.get(key), new.get(key)
        if before != after:
            nested = isinstance(before, dict) and isinstance(after, dict)
            patch[key] = difference(old[key], new[key]) if nested else after
    return patch
