"""`/version` and the discovery documents, derived from the kinds that are served."""

from collections.abc import Collection, Iterator

from podproof.apiserver.strategy import Strategy
from podproof.kube.objects import Object

_VERSION = {
    "major": "1",
    "minor": "34",
    "emulationMajor": "1",
    "emulationMinor": "34",
    "minCompatibilityMajor": "1",
    "minCompatibilityMinor": "33",
    "gitVersion": "v1.34.3",
    "gitCommit": "",
    "gitTreeState": "",
    "buildDate": "",
    "goVersion": "",
    "compiler": "podproof",
    "platform": "linux/amd64",
}


def document(strategies: Collection[Strategy], path: list[str]) -> Object | None:
    groups = {s.resource.group: s.resource.api_version for s in strategies if s.resource.group}
    match path:
        case ["version"]:
            return _VERSION
        case ["api"]:
            return {"kind": "APIVersions", "versions": ["v1"], "serverAddressByClientCIDRs": []}
        case ["apis"]:
            entries = [_group(name, version) for name, version in groups.items()]
            return {"kind": "APIGroupList", "apiVersion": "v1", "groups": entries}
        case ["apis", name] if name in groups:
            return {"kind": "APIGroup", "apiVersion": "v1", **_group(name, groups[name])}
        case ["api", _] | ["apis", _, _]:
            version = "/".join(path[1:])
            served = (s for s in strategies if s.resource.api_version == version)
            if resources := [entry for strategy in served for entry in _resources(strategy)]:
                identity = {"kind": "APIResourceList", "apiVersion": "v1"}
                return {**identity, "groupVersion": version, "resources": resources}
    return None


def _group(name: str, api_version: str) -> Object:
    version = {"groupVersion": api_version, "version": api_version.partition("/")[2]}
    return {"name": name, "versions": [version], "preferredVersion": version}


def _resources(strategy: Strategy) -> Iterator[Object]:
    resource = strategy.resource
    for subresource, endpoint in sorted(strategy.endpoints.items()):
        speaks = endpoint.speaks or resource
        entry: Object = {
            "name": f"{resource.plural}/{subresource}".rstrip("/"),
            "singularName": "" if subresource else resource.kind.lower(),
            "namespaced": resource.namespaced,
            "kind": speaks.kind,
            "verbs": sorted(endpoint.verbs),
        }
        if speaks.group != resource.group:
            entry["group"], _, entry["version"] = speaks.api_version.partition("/")
        if not subresource:
            aliases = {"shortNames": strategy.short_names, "categories": strategy.categories}
            entry |= {key: list(value) for key, value in aliases.items() if value}
        yield entry
