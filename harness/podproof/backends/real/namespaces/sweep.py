"""Removes what carries one of podproof's labels, and all that is inside such namespaces."""

import time
from collections.abc import Iterable

from podproof.backends.backend import Say
from podproof.backends.real.namespaces.survey import NOT_OURS, Survey
from podproof.cluster import timeouts
from podproof.errors import Inconclusive, SetupError
from podproof.kube.client import MERGE_PATCH, Client
from podproof.kube.definitions import CLEANUP_FINALIZER, served_resources
from podproof.kube.errors import tolerating
from podproof.kube.http import HttpApi
from podproof.kube.objects import (
    Object,
    condition,
    dig,
    is_deleting,
    labels_of,
    name_of,
    namespace_of,
)
from podproof.kube.resources import CUSTOM_RESOURCE_DEFINITIONS, NAMESPACES, NODES, PODS, Resource

_SECONDS_BEFORE_DIGGING = 8
"""How long the cluster's own controllers get to lift their finalizers."""
_POLL_SECONDS = 0.5
_DISCOVERY_FAILURE = "NamespaceDeletionDiscoveryFailure"


def release(client: Client, label: str, value: str) -> None:
    """After one test: start the removal, and return as soon as its pods and Nodes are gone."""
    for namespace in _delete_all(client, NAMESPACES, label, value):
        remove_pods(client, name_of(namespace))
    _delete_all(client, NODES, label, value)


def remove_pods(client: Client, namespace: str) -> None:
    with tolerating(403, 404):  # The namespace's deletion takes them anyway.
        client.delete(PODS, namespace, options={"gracePeriodSeconds": 0})
    _lift_finalizers(client, PODS, _items(client, PODS, namespace))


def sweep(http: HttpApi, label: str, value: str, say: Say) -> None:
    """After a run: remove everything, whatever its kind, and wait until it is gone."""
    try:
        client, began = http.client, time.monotonic()
        release(http.client, label, value)
        _remove_definitions(client, label, value)
        survey = Survey(http, say)
        for resource, listed in survey.find(labelSelector=f"{label}={value}"):
            if resource != CUSTOM_RESOURCE_DEFINITIONS:
                _delete(client, resource, _having(label, value, listed))
        dug_at = began
        while left := _still_terminating(_labelled(client, NAMESPACES, label, value), say):
            names = [name_of(namespace) for namespace in left]
            if time.monotonic() - began > timeouts.CLEAN_UP:
                raise SetupError(f"these namespaces are still terminating: {', '.join(names)}")
            if time.monotonic() - dug_at > _SECONDS_BEFORE_DIGGING:
                say(f"waiting for namespaces to terminate: {len(left)} left")
                release(http.client, label, value)
                _lift_finalizers(client, NAMESPACES, left)
                for namespace in names:
                    for resource, listed in survey.find(namespace):
                        _lift_finalizers(client, resource, listed)
                dug_at = time.monotonic()
            time.sleep(_POLL_SECONDS)
    except Inconclusive as error:
        raise SetupError(f"the clean-up did not get through: {error}") from None


def _still_terminating(namespaces: list[Object], say: Say) -> list[Object]:
    """Kubernetes finishes no namespace while an API group is down, and waiting will not help."""
    if not namespaces or not all(map(_waits_only_for_a_group, namespaces)):
        return namespaces
    cause = dig(condition(namespaces[0], _DISCOVERY_FAILURE), "message")
    names = ", ".join(map(name_of, namespaces))
    say(f"emptied {names}, which Kubernetes will remove once this is mended: {cause}")
    return []


def _waits_only_for_a_group(namespace: Object) -> bool:
    kinds = (_DISCOVERY_FAILURE, "NamespaceContentRemaining", "NamespaceDeletionContentFailure")
    states = [dig(condition(namespace, kind), "status") for kind in kinds]
    return states == ["True", "False", "False"] and not namespace["metadata"].get("finalizers")


def _remove_definitions(client: Client, label: str, value: str) -> None:
    """The server's own finalizer is left alone: without it the objects would stay in storage."""
    began, definitions = time.monotonic(), CUSTOM_RESOURCE_DEFINITIONS
    while left := _labelled(client, definitions, label, value):
        if time.monotonic() - began > timeouts.CLEAN_UP:
            names = ", ".join(map(name_of, left))
            raise SetupError(f"these CustomResourceDefinitions are still terminating: {names}")
        for definition in left:
            name, metadata = name_of(definition), definition["metadata"]
            finalizers = metadata.get("finalizers", [])
            with tolerating(404, 409):
                if not is_deleting(definition):
                    client.delete(definitions, "", name)
                elif (own := [f for f in finalizers if f == CLEANUP_FINALIZER]) != finalizers:
                    patch = {"finalizers": own, "resourceVersion": metadata["resourceVersion"]}
                    client.patch(definitions, "", name, {"metadata": patch}, "", MERGE_PATCH)
            for resource in served_resources(definition)[:1]:
                with tolerating(500, 503):  # It may be half gone, or have lost its webhook.
                    _lift_finalizers(client, resource, _items(client, resource))
        time.sleep(_POLL_SECONDS)


def _delete_all(client: Client, resource: Resource, label: str, value: str) -> list[Object]:
    objects = _labelled(client, resource, label, value)
    _delete(client, resource, objects)
    return objects


def _delete(client: Client, resource: Resource, objects: list[Object]) -> None:
    for obj in objects:
        if not is_deleting(obj):
            with tolerating(404, 405, 409):  # 405: a read-only view, such as a Node's metrics.
                client.delete(resource, "", name_of(obj))
    if resource != NAMESPACES:
        _lift_finalizers(client, resource, objects)


def _labelled(client: Client, resource: Resource, label: str, value: str) -> list[Object]:
    return _having(label, value, _items(client, resource, labelSelector=f"{label}={value}"))


def _having(label: str, value: str, listed: list[Object]) -> list[Object]:
    """An aggregated API is free to ignore a selector and return everything."""
    return [obj for obj in listed if labels_of(obj).get(label) == value]


def _lift_finalizers(client: Client, resource: Resource, objects: Iterable[Object]) -> None:
    patch = {"metadata": {"finalizers": None}}
    for obj in objects:
        if obj["metadata"].get("finalizers"):
            with tolerating(404):
                client.patch(resource, namespace_of(obj), name_of(obj), patch, "", MERGE_PATCH)


def _items(client: Client, resource: Resource, namespace: str = "", **query: str) -> list[Object]:
    with tolerating(*(() if resource == NAMESPACES else NOT_OURS)):
        return list(client.list(resource, namespace, **query).get("items") or ())
    return []
