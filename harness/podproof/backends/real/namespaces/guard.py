"""Marks what a test creates in a borrowed namespace, and keeps it off everything else."""

from collections.abc import Iterator
from typing import Any

from urllib3 import BaseHTTPResponse

from podproof.backends.real.namespaces.borrowed import items, run_of
from podproof.cases import unsupported
from podproof.cluster import labels
from podproof.cluster.driver import Driver
from podproof.cluster.profile.interception import Send, Write, intercept
from podproof.cluster.profile.shaping import merged, pod_in
from podproof.kube.objects import clone, dig, name_of
from podproof.kube.resources import CONFIG_MAPS, SECRETS, Resource

_SOURCES = {
    **dict.fromkeys(("configMap", "configMapRef", "configMapKeyRef"), CONFIG_MAPS),
    **dict.fromkeys(("secret", "secretRef", "secretKeyRef"), SECRETS),
}
_SELECTORS = ("labelSelector", "fieldSelector")
_EVERY_NAMESPACE_HAS = "kube-root-ca.crt"


class Guest:
    """A shipped case that would touch what is not its own is unsupported. A user's test may."""

    def __init__(self, driver: Driver, namespace: str, run: str, *, is_case: bool) -> None:
        self.kinds: set[Resource] = set()
        """Those of which it may have created something."""
        self.has_gone_outside = False
        self._client = driver.http.client
        self._namespace, self._run, self._is_case = namespace, run, is_case
        self._theirs: dict[str, set[str]] = {}
        intercept(driver.api_client, self._handle)

    def _handle(self, write: Write, send: Send) -> BaseHTTPResponse:
        __tracebackhide__ = True
        if write.namespace != self._namespace:
            if self._is_case and (write.namespace or write.plural == "namespaces"):
                unsupported("needs a namespace besides its own, which --namespace rules out")
            self.has_gone_outside = True
            return send(write.body)
        if self._is_case:
            for resource, name in self._touched(write):
                if name in self._names_of_theirs(resource):
                    unsupported(f"namespace {self._namespace} has {resource.plural}/{name} already")
        if write.method == "DELETE" or not write.object:
            return send(write.body)
        is_ours = write.method == "POST" or write.name not in self._names_of_theirs(write.resource)
        if is_ours and (write.method != "PATCH" or "kind" in write.object):
            self.kinds.add(write.resource)
            return send(self._marked(write))
        return send(write.body)

    def _marked(self, write: Write) -> Any:
        mark = {"metadata": {"annotations": {labels.RUN: self._run}}}
        body = clone(write.body)
        claims = dig(body, "spec", "volumeClaimTemplates") if write.plural == "statefulsets" else ()
        for part in filter(None, (pod_in(write.plural, body), *(claims or ()), body)):
            part |= merged(mark, part)
        return body

    def _touched(self, write: Write) -> Iterator[tuple[Resource, str]]:
        if write.method == "DELETE" and not write.name:
            query = {key: write.query[key] for key in _SELECTORS if key in write.query}
            selected = items(self._client, write.resource, self._namespace, **query)
            yield from ((write.resource, name_of(obj)) for obj in selected)
        yield write.resource, write.name or dig(write.body, "metadata", "name", default="")
        if write.method == "POST" and write.object and "dryRun" not in write.query:
            yield from _sources_in(pod_in(write.plural, write.object))

    def _names_of_theirs(self, resource: Resource) -> set[str]:
        """As they were before the test first wrote to this resource."""
        if resource.path() not in self._theirs:
            present = items(self._client, resource, self._namespace)
            self._theirs[resource.path()] = {name_of(o) for o in present if run_of(o) != self._run}
        return self._theirs[resource.path()]


def _sources_in(value: Any) -> Iterator[tuple[Resource, str]]:
    """The ConfigMaps and Secrets that a pod reads."""
    if isinstance(value, dict):
        for key, inner in value.items():
            name = dig(inner, "name") or dig(inner, "secretName")
            if key in _SOURCES and name != _EVERY_NAMESPACE_HAS:
                yield _SOURCES[key], name
            yield from _sources_in(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _sources_in(inner)
