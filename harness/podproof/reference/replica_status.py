"""The status of a ReplicaSet or ReplicationController, worked out from its active pods."""

from collections.abc import Sequence

from podproof.kube.errors import ApiError
from podproof.kube.objects import Object, condition, dig, labels_of
from podproof.kube.pods import is_ready
from podproof.kube.times import SECOND, timestamp
from podproof.reference.deletion_order import ready_since

_FAILURE = "ReplicaFailure"


def desired_replicas(owner: Object) -> int:
    return int(dig(owner, "spec", "replicas", default=1))


def _available_at(owner: Object, pod: Object) -> int | None:
    """When the pod will have been ready for minReadySeconds, or None if it is not on its way."""
    seconds: int = dig(owner, "spec", "minReadySeconds", default=0)
    if not seconds:
        return 0 if is_ready(pod) else None
    since = ready_since(pod)
    return None if since is None else since + seconds * SECOND


def _is_available(owner: Object, pod: Object, now: int) -> bool:
    instant = _available_at(owner, pod)
    return instant is not None and instant <= now


def seconds_to_next_available(owner: Object, pods: Sequence[Object], now: int) -> float | None:
    """No event announces that a pod has become available, so the controller sets a timer."""
    if not dig(owner, "spec", "minReadySeconds"):
        return None
    instants = (_available_at(owner, pod) for pod in pods)
    return min(((at - now) / SECOND for at in instants if at and at > now), default=None)


def _is_fully_labeled(owner: Object, pod: Object) -> bool:
    wanted: dict[str, str] = dig(owner, "spec", "template", "metadata", "labels", default={})
    return wanted.items() <= labels_of(pod).items()


def _conditions(owner: Object, replicas: int, failure: ApiError | None, now: int) -> list[Object]:
    """ReplicaFailure keeps the first error of a run of failed syncs, and goes with a good one."""
    existing: list[Object] = dig(owner, "status", "conditions", default=[])
    if failure is None:
        return [entry for entry in existing if entry["type"] != _FAILURE]
    if condition(owner, _FAILURE):
        return existing
    added = {
        "type": _FAILURE,
        "status": "True",
        "lastTransitionTime": timestamp(now),
        "reason": "FailedCreate" if replicas < desired_replicas(owner) else "FailedDelete",
        "message": failure.message,
    }
    return [*existing, added]


def calculate_status(
    owner: Object, pods: Sequence[Object], failure: ApiError | None, now: int
) -> Object:
    omitted_when_empty = {
        "fullyLabeledReplicas": sum(_is_fully_labeled(owner, pod) for pod in pods),
        "readyReplicas": sum(map(is_ready, pods)),
        "availableReplicas": sum(_is_available(owner, pod, now) for pod in pods),
        "observedGeneration": owner["metadata"].get("generation"),
        "conditions": _conditions(owner, len(pods), failure, now),
    }
    return {"replicas": len(pods)} | {k: v for k, v in omitted_when_empty.items() if v}
