"""Puts the fake API server under the official client, with no socket.

It relies on the client's private seam, on versions 35 to 37: every request goes through
`api_client.rest_client.pool_manager.request`, and `Watch.stop` shuts down
`response.connection.sock`.
"""

import io
from collections.abc import Generator, Mapping
from http import HTTPStatus
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Protocol
from urllib.parse import parse_qsl, urlsplit

import urllib3
from urllib3.exceptions import MaxRetryError, ProtocolError, ReadTimeoutError

from podproof.fake.apiserver import Request, Response, Stream
from podproof.kube.http import USER_AGENT
from podproof.kube.own_clients import own_client

if TYPE_CHECKING:
    from kubernetes.client import ApiClient

# A reserved name, so that whatever bypasses the seam reaches no real server.
_HOST = "http://podproof.invalid"


class Connection(Protocol):
    """The server as a client's threads may use it: locked, and with reads that block."""

    def handle(self, request: Request) -> Response | Stream: ...

    def read(self, stream: Stream, timeout: float | None) -> bytes:
        """Wait for data. Returns b"" at the end; raises TimeoutError after `timeout` seconds."""

    def sleep(self, seconds: float) -> None: ...

    def close(self, stream: Stream) -> None:
        """End the stream and wake its reader. Callable from any thread."""


def fake_api_client(connection: Connection) -> "ApiClient":
    # Importing the client takes most of a second, which not every user of this package needs.
    from kubernetes.client import Configuration

    configuration = Configuration(host=_HOST)
    configuration.proxy = None
    client = own_client(configuration)
    client.rest_client.pool_manager = _PoolManager(connection, configuration)
    return client


class _PoolManager:
    def __init__(self, connection: Connection, configuration: Any) -> None:
        self._connection = connection
        self._configuration = configuration

    def request(
        self, method: str, url: str, *, retries: Any = None, **rest: Any
    ) -> urllib3.HTTPResponse:
        """Retries by urllib3's own rules, as the real pool manager would, on virtual time."""
        retry = urllib3.Retry.from_int(self._configuration.retries if retries is None else retries)
        while True:
            try:
                response = self._request_once(method, url, **rest)
            except ConnectionResetError as error:
                lost = ProtocolError("Connection aborted.", error)
                retry = retry.increment(method, url, error=lost)
                continue
            if not retry.is_retry(method, response.status, "Retry-After" in response.headers):
                return response
            try:
                retry = retry.increment(method, url, response=response)
            except MaxRetryError:
                if retry.raise_on_status:
                    raise
                return response
            self._connection.sleep(retry.get_retry_after(response) or retry.get_backoff_time())

    def _request_once(
        self,
        method: str,
        url: str,
        *,
        fields: Any = None,
        body: str | bytes | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: urllib3.Timeout | None = None,
        preload_content: bool = True,
        **_: object,
    ) -> urllib3.HTTPResponse:
        parts = urlsplit(url)
        # Clients 35 and 36 pass a GET's query in `fields`.
        query = dict(parse_qsl(parts.query, keep_blank_values=True))
        query |= {name: str(value) for name, value in dict(fields or ()).items()}
        data = body.encode() if isinstance(body, str) else body or b""
        headers = headers or {}
        actor = USER_AGENT if headers.get("User-Agent") == USER_AGENT else "client"
        reply = self._connection.handle(Request(method, parts.path, query, headers, data, actor))
        if not isinstance(reply, Response):
            reader = _StreamReader(self._connection, reply, url, _read_timeout(timeout))
            return _StreamResponse(reader, reply.content_type, preload_content)
        return urllib3.HTTPResponse(
            io.BytesIO(reply.body),
            headers=urllib3.HTTPHeaderDict(reply.headers()),
            status=reply.status,
            reason=HTTPStatus(reply.status).phrase,
            preload_content=preload_content,
        )

    def clear(self) -> None:
        """Called when the client closes. There are no pooled sockets to drop."""


def _read_timeout(timeout: urllib3.Timeout | None) -> float | None:
    if timeout is None:
        return None
    seconds = timeout.total or timeout.read_timeout
    return float(seconds) if isinstance(seconds, int | float) else None


class _StreamReader(io.RawIOBase):
    """A stream as a file, whose `read(n)` returns what has arrived rather than waiting for n."""

    def __init__(
        self, connection: Connection, stream: Stream, url: str, timeout: float | None
    ) -> None:
        self._connection = connection
        self._stream = stream
        self._url = url
        self._timeout = timeout
        self._unread = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._unread and not self.closed:
            try:
                self._unread = memoryview(self._connection.read(self._stream, self._timeout))
            except TimeoutError:
                no_pool: Any = None
                raise ReadTimeoutError(no_pool, self._url, "Read timed out.") from None
        size = min(len(buffer), len(self._unread))
        buffer[:size], self._unread = self._unread[:size], self._unread[size:]
        return size

    def close(self) -> None:
        if not self.closed:
            super().close()
            self._connection.close(self._stream)

    def __del__(self) -> None:
        """Unlike a file, stay open: the collector may run while the connection's lock is held."""


class _StreamResponse(urllib3.HTTPResponse):
    def __init__(self, reader: _StreamReader, content_type: str, preload: bool) -> None:
        self._reader = reader
        headers = {"Content-Type": content_type}
        super().__init__(reader, headers, status=200, reason="OK", preload_content=preload)

    @property
    def connection(self) -> Any:
        return SimpleNamespace(sock=SimpleNamespace(shutdown=lambda how: self._reader.close()))

    def stream(
        self, amt: int | None = 2**16, decode_content: bool | None = None
    ) -> Generator[bytes, None, None]:
        """Yield data as it arrives, as a chunked response does."""
        try:
            while data := self._reader.read(amt or 2**16):
                yield data
        finally:
            self._reader.close()

    def __del__(self) -> None:
        """Stay open, for the same reason as the reader."""
