"""Finds the resource that serves a kind."""

import json
from collections.abc import Iterator

from podproof.kube.errors import ApiError
from podproof.kube.http import HttpApi
from podproof.kube.resources import BUILT_IN, Resource

_KNOWN = {(resource.api_version, resource.kind): resource for resource in BUILT_IN}


def resource_for(http: HttpApi, api_version: str, kind: str) -> Resource:
    if known := _KNOWN.get((api_version, kind)):
        return known
    for resource, _ in _served(http, api_version):
        if resource.kind == kind:
            return resource
    raise ApiError(404, "NotFound", f"the cluster serves no kind {kind} in {api_version}")


def listable_resources(http: HttpApi) -> Iterator[Resource]:
    groups = json.loads(http.read("/apis"))["groups"]
    for api_version in ["v1", *(group["preferredVersion"]["groupVersion"] for group in groups)]:
        try:
            yield from (found for found, verbs in _served(http, api_version) if "list" in verbs)
        except ApiError:
            continue  # An aggregated API that is down must not hide the others.


def _served(http: HttpApi, api_version: str) -> Iterator[tuple[Resource, list[str]]]:
    root = "/apis" if "/" in api_version else "/api"
    for entry in json.loads(http.read(f"{root}/{api_version}"))["resources"]:
        if "/" not in entry["name"]:
            resource = Resource(api_version, entry["kind"], entry["name"], entry["namespaced"])
            yield resource, entry["verbs"]
