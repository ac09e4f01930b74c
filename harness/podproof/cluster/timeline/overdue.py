"""Lets a failure say when the late or missing step was due, so that a chart can mark it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

_Error = TypeVar("_Error", bound=BaseException)


@dataclass(frozen=True)
class Due:
    words: str
    """What was due, such as `app SIGTERM was due`."""
    seconds: float
    """Since the pod was created."""


def with_due(error: _Error, pod: str, words: str, seconds: float) -> _Error:
    vars(error).setdefault("podproof_due", []).append((pod, Due(words, round(seconds, 3))))
    return error


def due_in(error: BaseException | None, pod: str) -> Iterator[Due]:
    """Also looks at the failure's cause, since the runner may have put another in its place."""
    while error:
        yield from (due for name, due in getattr(error, "podproof_due", ()) if name == pod)
        error = error.__cause__
