"""The errors that cross layers."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from podproof.kube import refusals
from podproof.kube.objects import Object

_QUOTED_VALUE = re.compile(
    r"""((?:Invalid|Unsupported|Duplicate) value): """
    r"""(?:"(?:[^"\\]|\\.)*+"|[-\w.]++(?=[:,\]]|$)|.*?(?:[]})](?=: [a-zA-Z])|$))"""
    r"|(?<=, got )&\S*\{.*",
    re.DOTALL,
)


class ApiError(Exception):
    """A failure reply from an API server, real or fake: the fields of its Status object."""

    def __init__(self, code: int, reason: str, message: str, details: Object | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.reason = reason
        self.message = message
        self.details = details

    @property
    def causes(self) -> list[Object]:
        return list((self.details or {}).get("causes", ()))

    @property
    def without_values(self) -> str:
        """The message with its fields and reasons, but not the values, which may be secret."""
        return _QUOTED_VALUE.sub(lambda found: found[1] or "another type", self.message)

    @property
    def is_about_the_request(self) -> bool:
        """Whether the API server judged the request, as opposed to the sender or its own state."""
        return bool(self.reason) and self.code < 500 and self.code not in (401, 403, 408, 429)

    def to_status(self) -> Object:
        status: Object = {"kind": "Status", "apiVersion": "v1", "metadata": {}}
        status |= {"status": "Failure", "message": self.message}
        if self.reason:
            status["reason"] = self.reason
        if self.details is not None:
            status["details"] = self.details
        return status | {"code": self.code}


@contextmanager
def tolerating(*codes: int) -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        if error.code not in codes:
            raise


def is_a_reply(raised: Any) -> bool:
    """For `__tracebackhide__`: the way of a refusal through the client tells a test nothing."""
    return bool(raised and raised.errisinstance(ApiError))


class NotSimulated(Exception):
    """The fake was asked for something that it would only be guessing at."""

    def __init__(self, feature: str, advice: str = "run this test on a real cluster") -> None:
        super().__init__(f"{refusals.PREFIX}{feature}: {advice}")
        refusals.record(str(self), self)


class Swallowed(NotSimulated):
    """Raised at the end of a test, for refusals that never reached it."""

    def __init__(self, message: str) -> None:
        Exception.__init__(self, message)
