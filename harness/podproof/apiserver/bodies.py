"""From a request's body to a decoded object."""

import json
from typing import Any, NoReturn

from podproof.apiserver import statuses
from podproof.apiserver.schema import type_named
from podproof.kube.client import JSON, Call
from podproof.kube.errors import ApiError
from podproof.kube.objects import Object
from podproof.kube.resources import Resource

_GO_CONTEXTS = {
    "Expecting property name": "looking for beginning of object key string",
    "Expecting ':'": "after object key",
    "Expecting ','": "after object key:value pair",
    "Extra data": "after top-level value",
}


def parse(body: Any) -> Any:
    """The JSON value of a body that may still be bytes. Raises `ValueError` in Go's words."""
    if not isinstance(body, bytes):
        return body
    try:
        return json.loads(body.decode(errors="replace"), parse_constant=_reject_constant)
    except json.JSONDecodeError as error:
        if error.pos >= len(error.doc) or error.msg.startswith("Unterminated"):
            raise ValueError("unexpected end of JSON input") from None
        contexts = (go for python, go in _GO_CONTEXTS.items() if error.msg.startswith(python))
        context = next(contexts, "looking for beginning of value")
        raise ValueError(f"invalid character '{error.doc[error.pos]}' {context}") from None


def _reject_constant(name: str) -> NoReturn:
    raise ValueError(f"invalid character '{name[0]}' looking for beginning of value")


def read(call: Call, resource: Resource, schema: str, previous: Object | None = None) -> Object:
    """The object of kind `resource` that a POST, PUT or DELETE carries."""
    _check_media_type(call.content_type)
    kind = resource.kind
    try:
        value = parse(b"" if call.body is None else call.body)
    except ValueError as error:
        shown = (call.body or b"<empty>")[:30].decode(errors="replace")
        raise statuses.bad_request(
            f"the object provided is unrecognized (must be of type {kind}): "
            f"couldn't get version/kind; json parse error: {error} ({shown})"
        ) from None
    try:
        return decode(value, resource, schema, previous)
    except ValueError as error:
        sent = value.get("kind") or kind if isinstance(value, dict) else kind
        message = f'{sent} in version "v1" cannot be handled as a {kind}: {error}'
        raise statuses.bad_request(message) from None


def decode(value: Any, resource: Resource, schema: str, previous: Object | None) -> Object:
    identity = {"kind": resource.kind, "apiVersion": resource.api_version}
    obj: Object = identity | type_named(schema).decode(value, previous)
    if obj["kind"] != resource.kind:
        internal = f"{resource.group or 'core'}.{resource.kind}"
        raise ValueError(f"converting (v1.{obj['kind']}) to ({internal}): unknown conversion")
    # DeleteOptions belongs to every group.
    if obj["apiVersion"] != resource.api_version and resource.kind != "DeleteOptions":
        raise ValueError(
            f'no kind "{resource.kind}" is registered for version "{obj["apiVersion"]}" '
            'in scheme "pkg/api/legacyscheme/scheme.go:30"'
        )
    return obj


def _check_media_type(media_type: str) -> None:
    others = ("application/yaml", "application/vnd.kubernetes.protobuf")
    if media_type in others:
        raise statuses.not_simulated(f"request bodies in {media_type}")
    if media_type != JSON:
        accepted = ", ".join((JSON, *others))
        raise ApiError(
            415,
            "UnsupportedMediaType",
            "the body of the request was in an unknown format - "
            f"accepted media types include: {accepted}",
        )
