"""Removes what carries one of podproof's labels, and all that is inside such namespaces."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from podproof import timeouts
from podproof.errors import SetupError
from podproof.kube.client import MERGE_PATCH, Client
from podproof.kube.discovery import listable_resources
from podproof.kube.errors import ApiError
from podproof.kube.http import HttpApi
from podproof.kube.objects import Object, is_deleting, name_of, namespace_of
from podproof.kube.resources import NAMESPACES, NODES, PODS, Resource

_SECONDS_BEFORE_DIGGING = 8
_POLL_SECONDS = 0.5


def release(client: Client, selector: str) -> None:
    """After one test: start the removal, and return as soon as its pods and Nodes are gone."""
    for namespace in _delete_all(client, NAMESPACES, selector):
        with _tolerating(404):
            client.delete(PODS, name_of(namespace), options={"gracePeriodSeconds": 0})
        _lift_finalizers(client, PODS, _items(client, PODS, name_of(namespace)))
    _delete_all(client, NODES, selector)


def sweep(http: HttpApi, selector: str) -> None:
    """After a run: remove everything, whatever its kind, and wait until it is gone."""
    client, began = http.client, time.monotonic()
    release(client, selector)
    resources = list(listable_resources(http))
    for resource in resources:
        if not resource.namespaced:
            _delete_all(client, resource, selector)
    dug_at = began
    while left := [name_of(ns) for ns in _items(client, NAMESPACES, labelSelector=selector)]:
        if time.monotonic() - began > timeouts.CLEAN_UP:
            raise SetupError(f"these namespaces are still terminating: {', '.join(left)}")
        if time.monotonic() - dug_at > _SECONDS_BEFORE_DIGGING:
            release(client, selector)
            for namespace in left:
                for resource in (found for found in resources if found.namespaced):
                    _lift_finalizers(client, resource, _items(client, resource, namespace))
            dug_at = time.monotonic()
        time.sleep(_POLL_SECONDS)


def _delete_all(client: Client, resource: Resource, selector: str) -> list[Object]:
    objects = _items(client, resource, labelSelector=selector)
    for obj in objects:
        if not is_deleting(obj):
            with _tolerating(404, 409):
                client.delete(resource, "", name_of(obj))
    _lift_finalizers(client, resource, objects)
    return objects


def _lift_finalizers(client: Client, resource: Resource, objects: Iterable[Object]) -> None:
    patch = {"metadata": {"finalizers": None}}
    for obj in objects:
        if obj["metadata"].get("finalizers"):
            with _tolerating(404):
                client.patch(resource, namespace_of(obj), name_of(obj), patch, "", MERGE_PATCH)


def _items(client: Client, resource: Resource, namespace: str = "", **query: str) -> list[Object]:
    # A kind that the user may not list is one that the run did not create.
    with _tolerating(*(() if resource == NAMESPACES else (403, 404, 405, 503))):
        return list(client.list(resource, namespace, **query)["items"] or ())
    return []


@contextmanager
def _tolerating(*codes: int) -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        if error.code not in codes:
            raise
