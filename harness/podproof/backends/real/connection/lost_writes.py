"""Finds out what became of a write whose reply was lost.

Each write is preceded by a read of its object. A watch from that moment then replays every version
since. The one that the write made is the very reply that was lost, whatever controllers have done
to the object afterwards; and if there is none, the write can be sent again.
"""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlencode

from urllib3 import BaseHTTPResponse, HTTPHeaderDict, Timeout
from urllib3.exceptions import HTTPError

from podproof.backends.real.connection.transport import Reply, Request
from podproof.backends.real.connection.writes import Write, version_of
from podproof.errors import Inconclusive
from podproof.kube.client import JSON
from podproof.kube.objects import Object

Read = Callable[[Request], Reply | BaseHTTPResponse]

_REPLAYS = 5
_SECONDS_TO_LOOK = 10


class LostWrite:
    def __init__(self, write: Write, read: Read) -> None:
        self.request, self.write, self._read = write.request, write, read
        self.has_rival = False
        self._before: Object | None = None

    def look_before(self) -> None:
        if self.write.is_traceable:
            with suppress(Inconclusive):  # It matters only if the reply is lost.
                self._before = self._list()

    def answer(self, may_land_later: bool = False) -> Reply | None:
        """The lost reply, or None if it is safe to repeat the write. Raises Inconclusive."""
        if self._before is None:
            raise Inconclusive("there is no reading back what it did")
        for _ in range(_REPLAYS):
            # Listed first, so that the replay can be held to reach at least this far.
            due = set(map(version_of, self._list()["items"])) if self.write.name else set()
            due -= set(map(version_of, self._before["items"]))
            with suppress(HTTPError, ValueError):
                reply = self._replay(self._before, due)
                if reply or not due:
                    break
        else:
            raise Inconclusive("the watch that would show what it did keeps breaking off")
        if self.has_rival:
            raise Inconclusive("another write to the same object was under way")
        if not reply and may_land_later and not self.write.is_idempotent:
            raise Inconclusive("the server may still be working on it")
        return reply

    def _replay(self, before: Object, due: set[str]) -> Reply | None:
        """Takes from `due` the versions that it sees."""
        stream = self._get(watch="true", resourceVersion=version_of(before), timeoutSeconds="1")
        if isinstance(stream, Reply):
            raise Inconclusive(f"a watch for what it did got {stream.status}")
        original = next(iter(before["items"]), None) if self.write.name else None
        with stream:
            for event in map(json.loads, stream):
                if event["type"] == "ERROR":
                    raise Inconclusive("the server no longer knows what it did")
                due.discard(version_of(event["object"]))
                if reply := self.write.reply_in(event["type"], event["object"], original):
                    return reply
        return None

    def _list(self) -> Object:
        reply = self._get() if self.write.name else self._get(limit="1")
        listed = reply.document if isinstance(reply, Reply) and reply.status == 200 else None
        if not isinstance(listed, dict) or not version_of(listed):
            raise Inconclusive(f"a read of what it did got {reply.status}")
        return listed | {"items": listed.get("items") or []}

    def _get(self, **query: str) -> Reply | BaseHTTPResponse:
        if self.write.name:
            escaped = self.write.name.translate({ord(mark): f"\\{mark}" for mark in "\\,="})
            query["fieldSelector"] = f"metadata.name={escaped}"
        headers = HTTPHeaderDict(self.request.headers)
        headers.discard("Content-Type")
        headers["Accept"] = JSON
        target = f"{self.write.collection}?{urlencode(query)}"
        return self._read(Request("GET", target, headers, None, Timeout(total=_SECONDS_TO_LOOK)))


class WritesUnderWay:
    """Of two writes to one object at once, neither can claim a version as its own."""

    def __init__(self, read: Read) -> None:
        self._read = read
        self._lock = threading.Lock()
        self._writes: list[LostWrite] = []

    @contextmanager
    def track(self, request: Request) -> Iterator[LostWrite | None]:
        """Gives None for a request that changes nothing."""
        if request.method in ("GET", "HEAD", "OPTIONS") or (write := Write(request)).is_harmless:
            yield None
            return
        tracked = LostWrite(write, self._read)
        with self._lock:
            for other in self._writes:
                if (other.write.collection, other.write.name) == (write.collection, write.name):
                    other.has_rival = tracked.has_rival = True
            self._writes.append(tracked)
        try:
            tracked.look_before()
            yield tracked
        finally:
            with self._lock:
                self._writes.remove(tracked)
