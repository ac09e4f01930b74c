"""Sets of fields in the FieldsV1 form: a tree in which `{}` or a "." marks a member.

A tree is never changed, so versions of an object share what they can.
"""

import json
from collections.abc import Iterator

from podproof.kube.objects import Object

Path = tuple[str, ...]
MEMBER: Object = {}


def node(children: Object, is_member: bool) -> Object | None:
    """None for a set with nothing in it."""
    if not children:
        return MEMBER if is_member else None
    return {".": MEMBER} | children if is_member else children


def union(one: Object | None, other: Object | None) -> Object | None:
    if one is None or other is None:
        return other if one is None else one
    if not (one and other):
        return node(one or other, True)
    return one | {step: union(one.get(step), inner) for step, inner in other.items()}


def minus(tree: Object | None, taken: Object | None) -> Object | None:
    """Of members alone: one that is taken leaves its children."""
    if tree is None or taken is None:
        return tree
    tree, taken = tree or {".": MEMBER}, taken or {".": MEMBER}
    if tree.keys().isdisjoint(taken):
        return MEMBER if tree.keys() == {"."} else tree
    left = {step: minus(inner, taken.get(step)) for step, inner in tree.items() if step != "."}
    left["."] = None if "." in taken else tree.get(".")
    kept = {step: inner for step, inner in left.items() if inner is not None}
    return MEMBER if kept.keys() == {"."} else kept or None


def common(one: Object | None, other: Object | None) -> Object | None:
    return minus(one, minus(one, other))


def cut(tree: Object | None, path: Path) -> Object | None:
    """Without that field and all below it."""
    if not tree or path[0] not in tree:
        return tree
    inner = cut(tree[path[0]], path[1:]) if path[1:] else None
    kept = {step: each for step, each in (tree | {path[0]: inner}).items() if each is not None}
    return MEMBER if kept.keys() == {"."} else kept or None


def members(tree: Object | None, at: Path = ()) -> Iterator[Path]:
    """A node's own members come before those further down."""
    steps = sorted(step for step in tree or () if step != ".")
    for step in steps:
        if tree and (not tree[step] or "." in tree[step]):
            yield (*at, step)
    for step in steps:
        yield from members(tree and tree[step], (*at, step))


def in_words(path: Path) -> str:
    return "".join(map(_step_in_words, path))


def _step_in_words(step: str) -> str:
    kind, _, text = step.partition(":")
    if kind == "k":
        keys = (f"{name}={json.dumps(value)}" for name, value in json.loads(text).items())
        return f"[{','.join(keys)}]"
    return f".{text}" if kind == "f" else f"[={text}]"
