"""Waiting on a watch for a set of objects to reach a state."""

from collections import deque
from collections.abc import Callable

from podproof.driver import Driver
from podproof.kube.objects import Object, clone, name_of
from podproof.kube.resources import Resource
from podproof.kube.times import SECOND, nanoseconds


def follow(
    driver: Driver,
    resource: Resource,
    namespace: str,
    concerns: Callable[[Object], bool],
    until: Callable[[list[Object]], object],
    timeout: float,
) -> tuple[bool, list[Object]]:
    """Ask `until` about the objects now and after each change, so no passing state is missed.

    Returns whether it held in time, and the objects as they then were.
    """
    changes: deque[tuple[str, Object]] = deque()
    current: dict[str, Object] = {}

    def absorb_one() -> bool:
        change, obj = changes.popleft()
        if change != "DELETED" and concerns(obj):
            current[name_of(obj)] = clone(obj) | _type_of(resource)
            return True
        return current.pop(name_of(obj), None) is not None

    deadline = driver.now() + nanoseconds(timeout)
    stop = driver.watch(resource, namespace, lambda change, obj: changes.append((change, obj)))
    try:
        for _ in range(len(changes)):
            absorb_one()
        held = until(list(current.values()))
        while not held and driver.wait(changes.__len__, (deadline - driver.now()) / SECOND):
            held = absorb_one() and until(list(current.values()))
    finally:
        stop()
    return bool(held), list(current.values())


def _type_of(resource: Resource) -> Object:
    return {"apiVersion": resource.api_version, "kind": resource.kind}
