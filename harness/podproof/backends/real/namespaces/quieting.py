"""Brings a case's namespace to rest without deleting it, on a cluster that will be thrown away.

Kubernetes deletes a namespace by going through every kind twice, which costs more than most cases.
"""

from collections.abc import Collection

from podproof.backends.real.namespaces.finalizers import Finalizers
from podproof.backends.real.namespaces.sweep import remove_pods
from podproof.kube import resources as kinds
from podproof.kube.client import Client
from podproof.kube.steps import Write

_IDLE = (
    kinds.CONFIG_MAPS,
    kinds.CONTROLLER_REVISIONS,
    kinds.ENDPOINTS,
    kinds.EVENTS,
    kinds.LIMIT_RANGES,
    kinds.POD_DISRUPTION_BUDGETS,
    kinds.RESOURCE_QUOTAS,
    kinds.SECRETS,
    kinds.SERVICE_ACCOUNTS,
)
_ACTIVE = (
    kinds.CRON_JOBS,
    kinds.JOBS,
    kinds.DEPLOYMENTS,
    kinds.REPLICA_SETS,
    kinds.REPLICATION_CONTROLLERS,
    kinds.STATEFUL_SETS,
    kinds.DAEMON_SETS,
)
"""The kinds that make pods. An owner comes before the kind that it makes."""
_MADE_BY = {kinds.JOBS: kinds.CRON_JOBS.plural, kinds.REPLICA_SETS: kinds.DEPLOYMENTS.plural}
_COVERED = {(kind.group, kind.plural) for kind in (*_IDLE, *_ACTIVE, kinds.PODS)}


def covers(write: Write, namespace: str) -> bool:
    """Says whether `bring_to_rest` leaves nothing of this write that could affect another case."""
    kind = write.resource
    return write.namespace == namespace and (kind.group, kind.plural) in _COVERED


def bring_to_rest(
    client: Client, namespace: str, written: Collection[str], finalizers: Finalizers
) -> None:
    """Deletes the pods, and whatever would make more. `written` holds the plurals of kinds."""
    for kind in _ACTIVE:
        if kind.plural in written or _MADE_BY.get(kind) in written:
            client.delete(kind, namespace, options={"propagationPolicy": "Background"})
    if any(kind.plural in written for kind in (*_ACTIVE, kinds.PODS)):
        remove_pods(client, namespace, finalizers)
