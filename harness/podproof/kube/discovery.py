"""Finds the resource that serves a kind."""

import json
from collections.abc import Iterator

from podproof.kube.errors import ApiError
from podproof.kube.http import HttpApi
from podproof.kube.objects import Object
from podproof.kube.resources import BUILT_IN, Resource

_KNOWN = {(resource.api_version, resource.kind): resource for resource in BUILT_IN}


def resource_for(http: HttpApi, api_version: str, kind: str) -> Resource:
    if known := _KNOWN.get((api_version, kind)):
        return known
    for resource, _ in _served(http, api_version):
        if resource.kind == kind:
            return resource
    raise ApiError(404, "NotFound", f"the cluster serves no kind {kind} in {api_version}")


def api_versions_serving(http: HttpApi, kind: str, version: str) -> Iterator[str]:
    """Best first: the server lists its own groups ahead of those that definitions add."""
    yield from (r.api_version for r in BUILT_IN if (r.kind, version) == (kind, "v1"))
    offered = ["v1", *(v["groupVersion"] for group in _groups(http) for v in group["versions"])]
    matching = [found for found in offered if found.rpartition("/")[2] == version]
    yield from (r.api_version for r in _listable(http, matching) if r.kind == kind)


def listable_resources(http: HttpApi) -> Iterator[Resource]:
    preferred = [group["preferredVersion"]["groupVersion"] for group in _groups(http)]
    return _listable(http, ["v1", *preferred])


def _groups(http: HttpApi) -> list[Object]:
    return list(json.loads(http.read("/apis"))["groups"])


def _listable(http: HttpApi, api_versions: list[str]) -> Iterator[Resource]:
    for api_version in api_versions:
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
