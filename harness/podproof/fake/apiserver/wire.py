"""What crosses the server's HTTP edge."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable
from urllib.parse import unquote

import msgspec

from podproof.kube.client import JSON
from podproof.kube.objects import Object

MAX_BODY_BYTES = 3 * 1024 * 1024


@dataclass(slots=True)
class Request:
    """`path` is as it was sent, still percent-encoded; `query` is decoded."""

    method: str
    path: str
    query: dict[str, str] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""
    actor: str = "client"
    segments: list[str] = field(init=False)
    _by_lower_case: dict[str, str] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.segments = [unquote(segment) for segment in self.path.split("/") if segment]
        self._by_lower_case = {name.lower(): value for name, value in self.headers.items()}

    def header(self, name: str) -> str:
        return self._by_lower_case.get(name, "")


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    body: bytes
    content_type: str = JSON
    warnings: tuple[str, ...] = ()  # The values of the `Warning` headers.
    retry_after: int | None = None

    def headers(self) -> list[tuple[str, str]]:
        retry = [] if self.retry_after is None else [("Retry-After", str(self.retry_after))]
        return [
            ("Content-Type", self.content_type),
            *retry,
            *(("Warning", w) for w in self.warnings),
        ]


class Stream(Protocol):
    """A 200 reply whose body arrives over time: a watch or a followed log. Nothing blocks."""

    content_type: str

    def poll(self) -> bytes:
        """The whole lines that are available now, maybe none."""

    @property
    def finished(self) -> bool:
        """Whether `poll` will never return more."""

    @property
    def wake_at(self) -> int | None:
        """The next instant at which time alone gives `poll` something to do."""

    def close(self) -> None: ...


@runtime_checkable
class Session(Stream, Protocol):
    """A WebSocket of Kubernetes' channels. `poll` gives one message, whose first byte names one."""

    protocol: str

    def begin(self, offered: list[str]) -> None:
        """Takes the protocols that the client can speak."""

    def send(self, message: bytes) -> None: ...


class Command(Protocol):
    """A program that runs in a container on a client's behalf."""

    @property
    def exit_code(self) -> int | None: ...

    @property
    def refusal(self) -> str:
        """What the fake could not simulate, if that ended it."""

    def write(self, text: str) -> None: ...

    def close_input(self) -> None: ...

    def leave(self) -> None:
        """The client has gone."""

    def take_output(self) -> tuple[str, str]: ...


class Tunnel(Protocol):
    """A client's connection to a pod's port."""

    @property
    def is_answered(self) -> bool: ...

    def receive(self, data: bytes, is_last: bool) -> None: ...

    def take_reply(self) -> str: ...

    def close(self) -> None: ...


class Nodes(Protocol):
    """Each method may raise CannotExec."""

    def run(self, pod: Object, container: str, words: list[str]) -> Command: ...

    def attach(self, pod: Object, container: str) -> Command: ...

    def dial(self, pod: Object, port: int) -> Tunnel: ...


class CannotExec(Exception):
    """Its text is the node's."""


class LogSource(Protocol):
    """The output of one run of a container."""

    @property
    def lines(self) -> list[tuple[int, str]]:
        """Each line's instant, and its text with the newline. Only ever appended to."""

    @property
    def finished(self) -> bool: ...


def query_of(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Only two names may repeat. A command's words are joined by NUL, which none can hold."""
    query: dict[str, str] = {}
    for name, value in pairs:
        glue = {"command": "\0", "ports": ","}.get(name)
        query[name] = query[name] + glue + value if glue and name in query else value
    return query


def to_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def to_line(value: Any) -> bytes:
    try:
        return msgspec.json.encode(value) + b"\n"
    except UnicodeEncodeError:  # Half of a surrogate pair, which a JSON escape can spell.
        return to_json(value).encode(errors="replace") + b"\n"
