"""Requests with nothing in between.

`Cluster` smooths over what these cases are about: its `apply` patches where a create is refused.
"""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from urllib3 import BaseHTTPResponse, HTTPResponse, Timeout

from podproof.cluster import Cluster, driver_of, timeouts
from podproof.kube.client import JSON, STRATEGIC_PATCH, Call
from podproof.kube.errors import ApiError
from podproof.kube.http import body_or_error
from podproof.kube.objects import Object, name_of
from podproof.kube.resources import REPLICA_SETS, Resource
from podproof_fixtures.controllers import replica_set


class Objects:
    """One kind in one namespace, by default the case's. Extra keywords go into the query."""

    def __init__(self, cluster: Cluster, resource: Resource, namespace: str = "") -> None:
        self._http = driver_of(cluster).http
        self._catch_up = timeouts.CATCH_UP * cluster.timeout_scale
        self._resource = resource
        self._namespace = namespace or cluster.namespace

    def create(self, body: Any, content_type: str = JSON, **query: str) -> Object:
        return self._send("POST", "", "", query, body, content_type)

    def post(self, name: str, subresource: str, body: Object) -> Object:
        return self._send("POST", name, subresource, {}, body)

    def get(self, name: str, subresource: str = "") -> Object:
        return self._send("GET", name, subresource, {})

    def page(self, **query: str) -> Object:
        return self._send("GET", "", "", query)

    def names(self, **query: str) -> list[str]:
        return [name_of(item) for item in self.page(**query)["items"]]

    def update(self, body: Object, subresource: str = "", name: str = "", **query: str) -> Object:
        return self._send("PUT", name or name_of(body), subresource, query, body)

    def patch(
        self,
        name: str,
        body: Any,
        content_type: str = STRATEGIC_PATCH,
        subresource: str = "",
        **query: str,
    ) -> Object:
        return self._send("PATCH", name, subresource, query, body, content_type)

    def delete(self, name: str = "", options: Object | None = None, **query: str) -> Object:
        return self._send("DELETE", name, "", query, options)

    def watch(self, count: int | None, **query: str) -> list[Object]:
        """The first `count` events, or all until the server ends the watch."""
        query = {"watch": "true", "timeoutSeconds": f"{self._catch_up:.0f}"} | query
        patience = Timeout(connect=5, read=int(query["timeoutSeconds"]) + self._catch_up)
        path = self._resource.path(self._namespace)
        response = self._http.request("GET", path, query, timeout=patience)
        try:
            if response.status != 200:
                body_or_error(response)
            return list(islice(_events(response), count))
        finally:
            response.close()

    def _send(
        self,
        method: str,
        name: str,
        subresource: str,
        query: dict[str, str],
        body: Any = None,
        content_type: str = JSON,
    ) -> Object:
        address = (self._resource, self._namespace, name, subresource)
        return self._http.send(Call(method, *address, query, body, content_type))


def as_template(cluster: Cluster, pod: Object) -> Object:
    """The pod's spec with the server's defaults, and untouched by the admission of pods."""
    owner = Objects(cluster, REPLICA_SETS).create(replica_set("a", 0, template=pod), dryRun="All")
    spec: Object = owner["spec"]["template"]["spec"]
    return spec


def error_of(code: int, body: bytes) -> ApiError:
    try:
        body_or_error(HTTPResponse(body, status=code))
    except ApiError as error:
        return error
    return ApiError(code, "", body.decode(errors="replace"))


def _events(response: BaseHTTPResponse) -> Iterator[Object]:
    unfinished = b""
    for chunk in response.stream():
        *lines, unfinished = (unfinished + chunk).split(b"\n")
        for event in map(json.loads, lines):
            if event["type"] == "ERROR":
                error = error_of(event["object"]["code"], json.dumps(event["object"]).encode())
                if not error.is_about_the_request:
                    raise error
            yield event
