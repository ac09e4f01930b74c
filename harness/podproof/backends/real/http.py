"""HTTP to a real server, where losing the server is the run's problem and not a case's failure."""

from collections.abc import Mapping
from typing import Any

from urllib3 import BaseHTTPResponse, Timeout
from urllib3.exceptions import HTTPError, ProtocolError

from podproof.errors import SetupError
from podproof.kube.client import JSON
from podproof.kube.http import PATIENCE, HttpApi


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
        arguments = (method, path, query, body, content_type, timeout)
        try:
            try:
                response = super().request(*arguments)
            except ProtocolError:
                if method != "GET":
                    raise
                response = super().request(*arguments)  # A pooled connection had gone stale.
        except HTTPError as error:
            cause = error.__cause__ or error.__context__ or error
            raise SetupError(
                f"cannot reach {self.server}: {cause}; check that the cluster is up, and the "
                "address and certificates in the kubeconfig"
            ) from None
        if response.status == 401:
            raise SetupError(
                f"{self.server} rejected the credentials (401 Unauthorized); "
                "they may have expired, so log in again"
            )
        return response
