"""Small objects for the cases that are about the API itself."""

from typing import Any

from podproof.kube.objects import Object
from podproof_fixtures.pods import pod

OURS = "suite=api"
"""Selects what `config_map` builds, and not the ConfigMap that every namespace is given."""
ABSENT_UID = "00000000-0000-4000-8000-000000000000"


def config_map(name: str = "a", data: Object | None = None, **metadata: Any) -> Object:
    labels = {"suite": "api"} | metadata.pop("labels", {})
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": name, "labels": labels, **metadata},
        "data": data or {"key": "old"},
    }


def parked(name: str = "a", *containers: Object, **options: Any) -> Object:
    """A pod that no scheduler takes, so that only the case writes to it."""
    return pod(name, *containers, schedulerName="nobody", **options)


def version_of(obj: Object) -> str:
    return str(obj["metadata"]["resourceVersion"])
