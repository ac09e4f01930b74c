"""The part of `Cluster` that finds objects and reads them."""

import re
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from podproof.cluster.driver import Driver
from podproof.cluster.timeline.observer import Observer
from podproof.kube.discovery import resource_for, resource_of_kind
from podproof.kube.errors import tolerating
from podproof.kube.labels import Selector
from podproof.kube.models import as_object
from podproof.kube.objects import (
    Object,
    controller_of,
    dig,
    labels_of,
    name_of,
    namespace_of,
    uid_of,
)
from podproof.kube.resources import Resource

__tracebackhide__ = True

Manifest = Any
"""A dict, or one of the official client's models."""
Objects: TypeAlias = list[Object]

_NAME = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_WORD = "[a-z0-9]([-a-z0-9]{0,38}[a-z0-9])?"
_PLAIN_LABEL = re.compile(rf"(({_WORD}\.){{0,5}}{_WORD}/)?(?!(in|notin)=){_NAME}={_NAME}")


class Reading:
    def __init__(self, driver: Driver, namespace: str) -> None:
        self.namespace = namespace
        """A fresh namespace, ready for pods."""
        self._driver = driver
        self._client = driver.http.client
        self._observer = Observer(driver, namespace)

    def get(self, obj: Manifest) -> Object | None:
        """The object as it is now, or None if it is gone."""
        with tolerating(404):
            return self._client.get(*self._address(obj))
        return None

    def list(
        self,
        kind: str,
        *,
        labels: Mapping[str, str] | None = None,
        owner: Manifest | None = None,
        namespace: str = "",
    ) -> Objects:
        """The objects of a kind, such as `Job` or `example.com/v1/Widget`, by name.

        `labels` keeps those that have them all, and `owner` those that it controls directly.
        """
        resource, namespace = self._all_of(kind, namespace)
        identity = {"apiVersion": resource.api_version, "kind": resource.kind}
        selected = self._selection(labels, owner)
        found = self._client.list(resource, namespace, **_narrowing(labels or {}))["items"]
        return sorted((each | identity for each in found if selected(each)), key=name_of)

    def events(self, obj: Manifest | None = None, reason: str = "") -> Objects:
        """Those so far about the object, or else all of `namespace`, in the order of publication.

        Kubernetes folds a repeat into the `count` of the first, and may drop events under load.
        """
        if obj is None:
            found = self._observer.events()
        else:
            obj = self._as_dict(obj)
            found = self._observer.events(self._address(obj)[1] or "default", about=name_of(obj))
            found = [event for event in found if is_about(obj, event)]
        return [event for event in found if reason in ("", event.get("reason"))]

    def logs(self, pod: Manifest, container: str = "", *, previous: bool = False) -> str:
        resource, namespace, name = self._address(pod)
        query = {"container": container, "previous": str(previous).lower()}
        path = resource.path(namespace, name, "log")
        log = self._driver.http.read(path, query).decode(errors="replace")
        self._observer.logs_read.append((name, log))
        return log

    def _all_of(self, kind: str, namespace: str) -> tuple[Resource, str]:
        resource = resource_of_kind(self._driver.http, kind)
        return resource, (namespace or self.namespace) if resource.namespaced else ""

    def _selection(
        self, labels: Mapping[str, str] | None, owner: Manifest | None
    ) -> Callable[[Object], bool]:
        if isinstance(labels, str):
            raise TypeError('labels takes a dict, such as {"app": "web"}, and not a selector')
        selector = Selector.from_labels(labels or {})
        boss = None if owner is None else self._as_dict(owner)
        return lambda each: (
            selector.matches(labels_of(each))
            and (boss is None or refers_to(boss, controller_of(each) or {}))
        )

    def _as_dict(self, manifest: Manifest) -> Object:
        return as_object(self._driver.http, manifest)

    def _address(self, manifest: Manifest) -> tuple[Resource, str, str]:
        obj = self._as_dict(manifest)
        if not name_of(obj):  # The request would go to the collection, and a delete empty it.
            raise ValueError("the object has no name; pass the one that the cluster returned")
        return *self._collection(obj), name_of(obj)

    def _collection(self, obj: Object) -> tuple[Resource, str]:
        if not obj.get("apiVersion") or not obj.get("kind"):
            raise ValueError(f"{name_of(obj) or 'the object'} needs both apiVersion and kind")
        resource = resource_for(self._driver.http, obj["apiVersion"], obj["kind"])
        namespace = (namespace_of(obj) or self.namespace) if resource.namespaced else ""
        return resource, namespace


def is_about(obj: Object, event: Object) -> bool:
    """The taint manager gives no UID, and a kubelet gives its node's name for one."""
    subject = event["involvedObject"]
    has_uid = subject.get("uid") not in (None, subject.get("name"))
    return refers_to(obj, subject if has_uid else subject | {"uid": uid_of(obj)})


def refers_to(obj: Object, reference: Object) -> bool:
    """An object that was never sent has no UID, and goes by its kind and name."""
    is_named = dig(reference, "name") == name_of(obj)
    is_of_kind = reference.get("kind", obj["kind"]) == obj["kind"]
    return is_named and is_of_kind and uid_of(obj) in ("", reference.get("uid"))


def _narrowing(labels: Mapping[str, str]) -> dict[str, str]:
    """Lets the server select, by those labels that it is sure to accept."""
    terms = filter(_PLAIN_LABEL.fullmatch, (f"{key}={value}" for key, value in labels.items()))
    return {"labelSelector": selector} if (selector := ",".join(terms)) else {}
