"""Applies a PATCH request's body, of any of the three types, and decodes the outcome."""

from typing import Any

import jsonpatch
import jsonpointer

from podproof.apiserver import bodies, statuses, strategic
from podproof.apiserver.scalars import WrongType
from podproof.apiserver.schema import type_named
from podproof.apiserver.validation import problems
from podproof.apiserver.wire import to_json
from podproof.kube.client import JSON_PATCH, MERGE_PATCH, STRATEGIC_PATCH, Call
from podproof.kube.errors import ApiError
from podproof.kube.objects import Object, clone
from podproof.kube.resources import Resource


def apply(call: Call, current: Object, resource: Resource, schema: str) -> Object:
    if call.content_type not in (JSON_PATCH, MERGE_PATCH, STRATEGIC_PATCH):
        raise ApiError(415, "UnsupportedMediaType", "415: Unsupported Media Type", {})
    patch = _parse(call)
    if call.content_type == STRATEGIC_PATCH:
        patched = strategic.merge(current, patch, type_named(schema))
    elif call.content_type == MERGE_PATCH:
        patched = _merge(current, patch)
    else:
        patched = _json_patch(current, patch)
    try:
        return bodies.decode(patched, resource, schema, current)
    except ValueError as error:
        is_strategic = call.content_type == STRATEGIC_PATCH
        shown = strategic.go_format(patch) if is_strategic else to_json(patched)
        raise problems.rejection(
            "", "", "", [problems.invalid("patch", shown, str(error))]
        ) from None


def _parse(call: Call) -> Any:
    prefix = "" if call.content_type == STRATEGIC_PATCH else "error decoding patch: "
    try:
        patch = bodies.parse(b"" if call.body is None else call.body)
        if call.content_type != JSON_PATCH:
            if not isinstance(patch, dict):
                raise WrongType(patch, "map[string]interface {}")
        elif not isinstance(patch, list) or not all(isinstance(step, dict) for step in patch):
            raise WrongType(patch, "[]handlers.jsonPatchOp")
    except ValueError as error:
        raise statuses.bad_request(f"{prefix}{error}") from None
    return patch


def _merge(original: Any, patch: Any) -> Any:
    """RFC 7386."""
    if not isinstance(patch, dict):
        return patch
    result = dict(original) if isinstance(original, dict) else {}
    for name, value in patch.items():
        if value is None:
            result.pop(name, None)
        else:
            result[name] = _merge(result.get(name), value)
    return result


def _json_patch(original: Object, steps: list[Object]) -> Any:
    try:
        return jsonpatch.JsonPatch(clone(steps)).apply(clone(original), in_place=True)
    except (jsonpatch.JsonPatchException, jsonpointer.JsonPointerException, TypeError):
        message = "the server rejected our request due to an error in our request"
        raise ApiError(422, "Invalid", message, {}) from None
