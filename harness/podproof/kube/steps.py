"""The steps that each request of an ApiClient passes, whether `Cluster` or a test sends it."""

import json
from bisect import insort
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum, auto
from typing import Any, Protocol, TypeAlias

from urllib3 import BaseHTTPResponse

from podproof.kube.objects import Object
from podproof.kube.official_client import pool_of
from podproof.kube.request import READS, Request

__tracebackhide__ = True

Write: TypeAlias = Request
"""A request to an API resource that is not a read."""
Send: TypeAlias = Callable[[Any], BaseHTTPResponse]
"""Passes the request on to the next step, with this JSON value as its body."""
Step: TypeAlias = Callable[[Request, Send], BaseHTTPResponse]


class Stage(IntEnum):
    """A request passes these from the first to the last. Only `RETRIES` sees more than writes."""

    REPLAY = auto()
    """Changes pods on the fake as another cluster's admission did."""
    GUARD = auto()
    """Keeps a test off the objects that a borrowed namespace had before."""
    PROFILE = auto()
    """Shapes objects to suit the cluster's policies, and notes what admission makes of them."""
    NOTES = auto()
    """Notes what the clean-up and the redaction of secrets will need to know."""
    LOST_REPLIES = auto()
    """Decides what follows when nobody knows whether a write took effect."""
    RETRIES = auto()
    """Repeats a request to a real server for as long as that is safe."""


class Transport(Protocol):
    def send(self, request: Request) -> BaseHTTPResponse: ...

    def close(self) -> None: ...


class Steps:
    """Stands where the official client has its pool manager."""

    def __init__(self, server: str, transport: Transport) -> None:
        self._server, self._transport = server, transport
        self._for_writes: list[tuple[Stage, Step]] = []
        self._for_others: list[tuple[Stage, Step]] = []

    def add(self, stage: Stage, step: Step) -> None:
        """The steps of one stage run in the order in which they were added."""
        insort(self._for_writes, (stage, step), key=lambda entry: entry[0])
        if stage is Stage.RETRIES:
            self._for_others.append((stage, step))

    def request(self, method: str, url: str, **options: Any) -> BaseHTTPResponse:
        request = Request(method, url.removeprefix(self._server), options)
        is_a_write = self._for_writes and method not in READS and request.resource.plural
        steps = self._for_writes if is_a_write else self._for_others
        return self._run(steps, request) if steps else self._transport.send(request)

    def clear(self) -> None:
        self._transport.close()

    def _run(self, steps: list[tuple[Stage, Step]], request: Request) -> BaseHTTPResponse:
        if not steps:
            return self._transport.send(request)
        (_, step), *later = steps
        return step(request, lambda body: self._run(later, request.with_body(body)))


def add_step(api_client: Any, stage: Stage, step: Step) -> None:
    """The client must be one of podproof's own."""
    pool_of(api_client).add(stage, step)


def reply_of(response: BaseHTTPResponse) -> Object:
    """Empty unless it is a JSON object. The response keeps its data for the caller."""
    with suppress(ValueError):
        if isinstance(reply := json.loads(response.data), dict):
            return reply
    return {}
