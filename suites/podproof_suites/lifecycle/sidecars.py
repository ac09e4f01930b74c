"""Declares the cases of the group `lifecycle/sidecars`."""

from typing import Any

from podproof.cases import cluster_case
from podproof.features import Feature
from podproof_suites.lifecycle.citations import LIFECYCLE_TESTS

SIDECARS = (Feature.SIDECARS,)


def sidecar_case(name: str, source: str = LIFECYCLE_TESTS, **details: Any) -> Any:
    return cluster_case(f"lifecycle/sidecars/{name}", source=source, needs=SIDECARS, **details)
