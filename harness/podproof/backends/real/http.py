"""HTTP to a real server, where losing the server is the run's problem and not a case's failure."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from urllib3 import BaseHTTPResponse, Timeout
from urllib3.exceptions import HTTPError, ProtocolError

from podproof.errors import SetupError
from podproof.kube.client import JSON, Call
from podproof.kube.http import PATIENCE, HttpApi
from podproof.kube.objects import Object

_ATTEMPTS_WHEN_THROTTLED = 10


class RealHttpApi(HttpApi):
    @property
    def server(self) -> str:
        return str(self._api_client.configuration.host)

    def request(
        self,
        method: str,
        path: str,
        query: Mapping[str, str] | None = None,
        body: Any = None,
        content_type: str = JSON,
        timeout: Timeout = PATIENCE,
    ) -> BaseHTTPResponse:
        attempt = partial(super().request, method, path, query, body, content_type, timeout)
        for _ in range(_ATTEMPTS_WHEN_THROTTLED):
            with self._reaching_the_server():
                try:
                    response = attempt()
                except ProtocolError:
                    if method != "GET":
                        raise
                    response = attempt()  # A pooled connection had gone stale.
            if response.status == 401:
                raise SetupError(
                    f"{self.server} rejected the credentials (401 Unauthorized); "
                    "they may have expired, so log in again"
                )
            pause = response.headers.get("Retry-After", "")
            # To an eviction, 429 is a disruption budget's answer.
            if response.status != 429 or not pause.isdecimal() or path.endswith("/eviction"):
                return response
            response.drain_conn()
            time.sleep(int(pause))
        raise SetupError(f"{self.server} keeps answering 429 Too Many Requests; lower -n")

    def read(self, path: str, query: Mapping[str, str] | None = None) -> bytes:
        with self._reaching_the_server():
            return super().read(path, query)

    def send(self, call: Call) -> Object:
        with self._reaching_the_server():
            return super().send(call)

    @contextmanager
    def _reaching_the_server(self) -> Iterator[None]:
        try:
            yield
        except HTTPError as error:
            cause = error.__cause__ or error.__context__ or error
            raise SetupError(
                f"cannot reach {self.server}: {cause}; check that the cluster is up, and the "
                "address and certificates in the kubeconfig"
            ) from None
