"""Sends one request once, as the kubeconfig's user."""

import io
import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from kubernetes.config.kube_config import FileOrData
from urllib3 import BaseHTTPResponse, HTTPHeaderDict, HTTPResponse, PoolManager, Timeout
from urllib3.exceptions import ProtocolError

from podproof.backends.real.connection.credentials import Credential, Credentials
from podproof.backends.real.connection.impersonation import Headers
from podproof.backends.real.connection.route import open_pool
from podproof.kube.client import JSON
from podproof.kube.http import PATIENCE
from podproof.kube.objects import dig

_FRAMING = ("Content-Length", "Transfer-Encoding")
_QUESTION = re.compile(
    r"/apis/auth(orization|entication)\.k8s\.io/.*|/api/v1/namespaces/[^/]+/serviceaccounts/[^/]+/token"
)


@dataclass
class Request:
    method: str
    target: str
    """The path and the query, without any prefix that the server's address has."""
    headers: HTTPHeaderDict = field(repr=False)
    body: bytes | str | None = field(default=None, repr=False)
    timeout: Timeout | None = None

    @cached_property
    def path(self) -> str:
        return urlsplit(self.target).path

    @cached_property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def is_stream(self) -> bool:
        return any(self.query.get(key, "").lower() in ("true", "1") for key in ("watch", "follow"))

    @property
    def changes_nothing(self) -> bool:
        """Whether it is a read, a dry run, an access review or a request for a token."""
        if self.method in ("GET", "HEAD", "OPTIONS") or self.query.get("dryRun"):
            return True
        if self.method == "DELETE":
            with suppress(ValueError, TypeError):
                return bool(dig(json.loads(self.body or "{}"), "dryRun"))
        return bool(_QUESTION.fullmatch(self.path))

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


@dataclass
class Reply:
    """A whole one: a cut in its body shows while there is still time to do something about it."""

    status: int
    data: bytes
    headers: HTTPHeaderDict = field(default_factory=lambda: HTTPHeaderDict({"Content-Type": JSON}))
    reason: str | None = None

    @cached_property
    def document(self) -> Any:
        """None unless it is JSON."""
        try:
            return json.loads(self.data)
        except ValueError:
            return None

    def as_response(self, preload: bool) -> HTTPResponse:
        body, headers = io.BytesIO(self.data), self.headers
        return HTTPResponse(body, headers, self.status, reason=self.reason, preload_content=preload)


class Line:
    def __init__(
        self, configuration: Any, credentials: Credentials, acting_as: Headers, scratch: Path | None
    ) -> None:
        self.server: str = configuration.host
        self._configuration, self._credentials = configuration, credentials
        self._acting_as, self._scratch = acting_as, scratch
        self._lock = threading.Lock()
        self._pool: PoolManager | None = None
        self._key_pair: tuple[str, str] | None = None

    def send(self, request: Request) -> Reply | BaseHTTPResponse:
        """A stream that opened is returned unread. A 401 did nothing, so it gets a second try."""
        given = request.headers.get("Authorization")
        if given and given not in self._credentials.issued:
            return self._send(request, self._credentials.current(), given)
        credential = self._credentials.current()
        answer = self._send(request, credential, credential.authorization)
        if answer.status != 401:
            return answer
        credential = self._credentials.current(rejected=credential)
        self.close()  # A certificate's file may have been replaced too.
        return self._send(request, credential, credential.authorization)

    def close(self) -> None:
        with self._lock:
            pool, self._pool = self._pool, None
        if pool:
            pool.clear()

    def configure(self, configuration: Any) -> None:
        """Give the current credential to a configuration, for what goes round this line."""
        credential = self._credentials.current()
        if credential.authorization:
            for name in ("authorization", "BearerToken"):  # Client 36 renamed it.
                configuration.api_key[name] = credential.authorization
        if credential.key_pair:
            configuration.cert_file, configuration.key_file = map(self._file, credential.key_pair)

    def _send(
        self, request: Request, credential: Credential, authorization: str
    ) -> Reply | BaseHTTPResponse:
        headers = request.headers.copy()
        if authorization:
            headers["Authorization"] = authorization
        if "Impersonate-User" not in headers:
            for name, value in self._acting_as:
                headers.add(name, value.encode().decode("latin-1"))  # UTF-8 on the wire.
        unhurried = Timeout(connect=PATIENCE.connect_timeout, read=None)
        # ProxyManager's own method would join repeated headers, and so two groups into one.
        response = PoolManager.urlopen(
            self._pool_for(credential),
            request.method,
            self.server + request.target,
            redirect=False,
            body=request.body,
            headers=headers,
            timeout=request.timeout or (unhurried if request.is_stream else PATIENCE),
            retries=False,
            preload_content=False,
        )
        return response if request.is_stream and response.status == 200 else _whole(response)

    def _pool_for(self, credential: Credential) -> PoolManager:
        with self._lock:
            if self._pool is None or self._key_pair != credential.key_pair:
                self.configure(self._configuration)
                self._pool, self._key_pair = open_pool(self._configuration), credential.key_pair
            return self._pool

    def _file(self, pem: str) -> str:
        holder = FileOrData({"pem": pem}, None, "pem", "", False, self._scratch)
        return str(holder.as_file())


def _whole(response: BaseHTTPResponse) -> Reply:
    headers = response.headers.copy()
    for name in (*_FRAMING, "Content-Encoding"):
        headers.discard(name)
    reply = Reply(response.status, response.data, headers, response.reason)
    ends_with_the_connection = not any(name in response.headers for name in _FRAMING)
    is_json = headers.get("Content-Type", JSON).startswith(JSON)
    if ends_with_the_connection and is_json and reply.status in (200, 201) and not reply.document:
        raise ProtocolError("the reply broke off")
    return reply
