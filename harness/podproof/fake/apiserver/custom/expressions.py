"""Evaluates CEL with cel-python.

Kubernetes checks a rule's types when it takes the definition, so of the errors that an evaluation
can give, only a missing key is the object's fault. Any other is a gap here, and is refused.
"""

import base64
import re
import sys
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

import celpy
from celpy import celtypes
from celpy.adapter import json_to_cel
from celpy.celparser import CELParseError
from celpy.evaluation import CELEvalError

from podproof.fake.apiserver import statuses
from podproof.fake.apiserver.custom.cel_functions import FUNCTIONS
from podproof.fake.apiserver.custom.shaping import member_schema
from podproof.kube.objects import Object

_RESERVED = """
    as break const continue else false for function if import in let loop namespace null package
    return true var void while
"""
_MACROS = ("all", "exists", "exists_one", "filter", "map")
_MOST_TURNS = 50_000
_ESCAPES = {"__": "__underscores__", ".": "__dot__", "-": "__dash__", "/": "__slash__"}
_OPTIONAL_SYNTAX = re.compile(r"[.\[{,]\s*\?")
_QUALIFIED_CALL = re.compile(r"(?<![\w.])sets\.(?=(contains|equivalent|intersects)\()")
_MISSING_KEY = re.compile(r"no such (?:member in mapping|key)\W+(?:StringType\W+)?([\w./-]+)")
_BY_FORMAT: dict[str, Any] = {
    "byte": lambda text: celtypes.BytesType(base64.b64decode(text)),
    "date": celtypes.TimestampType,
    "date-time": celtypes.TimestampType,
}


class _Unordered(celtypes.ListType):
    """A list that is a set or a map."""

    def __eq__(self, other: Any) -> bool:
        return len(self) == len(other) and all(any(a == b for b in other) for a in self)

    def __ne__(self, other: Any) -> bool:
        return not self == other


def is_malformed(expression: str) -> bool:
    return _program(expression) is None and not _OPTIONAL_SYNTAX.search(expression)


def evaluate(schema: Object, value: Any, old: Any, is_optional: bool, expression: str) -> Any:
    """Raises KeyError for a key that the value lacks."""
    variables = {"self": _typed(value, schema)}
    if "oldSelf" in expression:
        past = [] if old is None else [_typed(old, schema)]
        variables["oldSelf"] = celtypes.ListType(past) if is_optional else next(iter(past), None)
    try:
        if program := _program(expression):
            if _longest([value, old]) ** _loop_depth(program.ast) > _MOST_TURNS:
                raise statuses.not_simulated(f"a CEL rule that may loop over {_MOST_TURNS:,} times")
            return program.evaluate(variables)
    except (CELEvalError, TypeError, ValueError) as error:
        if missing := _MISSING_KEY.search(str(error.args)):
            raise KeyError(missing[1]) from None
    raise statuses.not_simulated(f"the CEL expression `{' '.join(expression.split())}`")


@cache
def _environment() -> celpy.Environment:
    limit, environment = sys.getrecursionlimit(), celpy.Environment()
    sys.setrecursionlimit(max(limit, sys.getrecursionlimit()))  # It sets its own, even if lower.
    return environment


@lru_cache(maxsize=1024)
def _program(expression: str) -> celpy.Runner | None:
    try:
        tree = _environment().compile(_QUALIFIED_CALL.sub("sets_", expression))
    except CELParseError:
        return None
    return _environment().program(tree, FUNCTIONS)


def _loop_depth(tree: Any) -> int:
    """How deeply macros such as `all` nest."""
    depths = [_loop_depth(child) for child in getattr(tree, "children", ())]
    if getattr(tree, "data", "") == "member_dot_arg" and tree.children[1] in _MACROS:
        depths[-1] += 1
    return max(depths, default=0)


def _longest(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 1
    return max([len(value), *map(_longest, value.values() if isinstance(value, dict) else value)])


def _typed(value: Any, schema: Object) -> Any:
    if isinstance(value, dict):
        members = celtypes.MapType()
        for name, entry in value.items():
            is_field = name in schema.get("properties", ())
            if entry is not None or not is_field:
                key = celtypes.StringType(_escaped(name) if is_field else name)
                members[key] = _typed(entry, member_schema(schema, name) or {})
                if is_field and name in _RESERVED.split():  # Either spelling will do.
                    members[celtypes.StringType(name)] = members[key]
        return members
    if isinstance(value, list):
        is_ordered = schema.get("x-kubernetes-list-type", "atomic") == "atomic"
        items = [_typed(item, schema.get("items", {})) for item in value]
        return celtypes.ListType(items) if is_ordered else _Unordered(items)
    if isinstance(value, str) and (convert := _BY_FORMAT.get(schema.get("format", ""))):
        with suppress(ValueError):
            return convert(value)
    is_double = schema.get("type") == "number" and value is not None
    return celtypes.DoubleType(value) if is_double else json_to_cel(value)


def _escaped(name: str) -> str:
    if name in _RESERVED.split():
        return f"__{name}__"
    return re.sub(r"__|[./-]", lambda found: _ESCAPES[found[0]], name)
