"""A rule that Kubernetes documents for every pod, as a function of a recording."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from podproof.explore.recording import Recording
from podproof.verdict.rule import Rule

_DOCS = "https://kubernetes.io/docs/concepts"
LIFECYCLE = f"{_DOCS}/workloads/pods/pod-lifecycle/"
INIT_CONTAINERS = f"{_DOCS}/workloads/pods/init-containers/"
HOOKS = f"{_DOCS}/containers/container-lifecycle-hooks/"
DISRUPTIONS = f"{_DOCS}/workloads/pods/disruptions/"
_API = "https://kubernetes.io/docs/reference/kubernetes-api"
POD_API = f"{_API}/core/pod-v1/"
OBJECT_META = f"{_API}/definitions/object-meta-v1-meta/"

_SLACK = 5


class Check(NamedTuple):
    """One place where a rule applied."""

    holds: bool
    otherwise: str
    """What happened, if it does not hold."""
    container: str = ""


Checks: TypeAlias = Iterator[Check]


@dataclass(frozen=True, kw_only=True)
class PodRule(Rule):
    checks: Callable[[Recording], Checks]


def rule(name: str, source: str) -> Callable[[Callable[[Recording], Checks]], PodRule]:
    """The function's docstring is the rule."""

    def make(checks: Callable[[Recording], Checks]) -> PodRule:
        text = " ".join((inspect.getdoc(checks) or "").split())
        return PodRule("explore", f"explore/rule/{name}", text, source, checks=checks)

    return make


def slack(recording: Recording) -> float:
    """Kubernetes promises no speed. Only what is later than this counts as not done."""
    return _SLACK * recording.patience
