"""What `podproof check` asks of a workload, and the ways in which it can answer."""

from dataclasses import dataclass

from podproof.verdict.results import Outcome
from podproof.verdict.rule import Rule

_DOCS = "https://kubernetes.io/docs/concepts/workloads"


READY = Rule(
    "check", "ready", "Every pod becomes Ready, and stays so.", f"{_DOCS}/pods/pod-lifecycle/"
)
NO_RESTARTS = Rule(
    "check",
    "no-restarts",
    "No container fails or is restarted on the way.",
    f"{_DOCS}/pods/pod-lifecycle/#container-restarts",
)
FINISHES = Rule("check", "finishes", "The Job completes.", f"{_DOCS}/controllers/job/")
STOPS = Rule(
    "check",
    "stops-on-sigterm",
    "Each container stops on SIGTERM before the grace period ends.",
    f"{_DOCS}/pods/pod-lifecycle/#pod-termination",
)
SIDECARS = Rule(
    "check",
    "sidecars-outlive",
    "Sidecars outlive the containers that they serve.",
    f"{_DOCS}/pods/sidecar-containers/",
)
ROLLS = Rule(
    "check",
    "rolling-restart",
    "A rolling restart ends, and keeps as many pods Ready as its strategy promises.",
    f"{_DOCS}/management/#updating-your-application-without-an-outage",
)


@dataclass(frozen=True)
class Answer:
    outcome: Outcome
    words: str
    fix: str = ""


def held(words: str) -> Answer:
    return Answer(Outcome.PASSED, words)


def broken(words: str, fix: str) -> Answer:
    return Answer(Outcome.FAILED, words, fix)


def unknown(words: str, fix: str = "") -> Answer:
    return Answer(Outcome.ERROR, words, fix)


def untried(words: str) -> Answer:
    return Answer(Outcome.UNSUPPORTED, words)
