"""One fault in one field, and the reply that lists them all."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from podproof.apiserver import statuses
from podproof.apiserver.wire import to_json
from podproof.kube.errors import ApiError
from podproof.kube.resources import Resource


@dataclass(frozen=True, slots=True)
class Problem:
    reason: str
    field: str
    message: str

    def __str__(self) -> str:
        return f"{self.field}: {self.message}"


Problems: TypeAlias = Iterable[Problem]


def required(path: str, why: str = "") -> Problem:
    return Problem("FieldValueRequired", path, "Required value" + (why and f": {why}"))


def invalid(path: str, value: object, why: str) -> Problem:
    return Problem("FieldValueInvalid", path, f"Invalid value: {to_json(value)}: {why}")


def forbidden(path: str, why: str) -> Problem:
    return Problem("FieldValueForbidden", path, f"Forbidden: {why}")


def duplicate(path: str, value: object) -> Problem:
    return Problem("FieldValueDuplicate", path, f"Duplicate value: {to_json(value)}")


def not_found(path: str, value: object) -> Problem:
    return Problem("FieldValueNotFound", path, f"Not found: {to_json(value)}")


def too_long(path: str, limit: int) -> Problem:
    return Problem("FieldValueTooLong", path, f"Too long: may not be more than {limit} bytes")


def unsupported(path: str, value: object, supported: Sequence[str]) -> Problem:
    choices = ", ".join(map(to_json, supported))
    message = f"Unsupported value: {to_json(value)}: supported values: {choices}"
    return Problem("FieldValueNotSupported", path, message)


def one_of(path: str, value: object, supported: Sequence[str]) -> Problems:
    return () if value in supported else [unsupported(path, value, supported)]


def non_negative(path: str, value: int) -> Problems:
    return () if value >= 0 else [invalid(path, value, "must be greater than or equal to 0")]


def immutable(path: str, new: object, old: object) -> Problems:
    return () if new == old else [invalid(path, new, "field is immutable")]


def well_formed(path: str, value: str, rule: Callable[[str], list[str]]) -> Problems:
    return [invalid(path, value, why) for why in rule(value)]


def rejection(kind: str, group: str, name: str, found: Sequence[Problem]) -> ApiError:
    texts = list(dict.fromkeys(map(str, found)))
    summary = texts[0] if len(texts) == 1 else f"[{', '.join(texts)}]"
    causes = [{"reason": p.reason, "message": p.message, "field": p.field} for p in found]
    message = f"{statuses.qualified(kind, group)} {to_json(name)} is invalid: {summary}"
    return ApiError(
        422, "Invalid", message, statuses.details(name, group, kind) | {"causes": causes}
    )


def check(resource: Resource, name: str, problems: Problems) -> None:
    if found := list(problems):
        raise rejection(resource.kind, resource.group, name, found)
