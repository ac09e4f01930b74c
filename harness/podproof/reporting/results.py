"""What a run found, and the verdict that follows from it."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

CONFORMS = 0
DOES_NOT_CONFORM = 1
BAD_USAGE = 2
NO_VERDICT = 3


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNSUPPORTED = "unsupported"
    ERROR = "error"
    """The set-up broke, which says nothing about the cluster."""
    NOT_RUN = "not_run"


@dataclass
class Result:
    id: str
    level: str
    rule: str = ""
    upstream: dict[str, str | None] | None = None
    outcome: Outcome = Outcome.NOT_RUN
    seconds: float = 0.0
    message: str = ""

    @property
    def suite(self) -> str:
        return self.id.partition("/")[0]


@dataclass
class Report:
    backend: str
    versions: dict[str, str]
    seed: int | None
    seconds: float
    problems: list[str]
    """What kept the run from finishing."""
    cases: list[Result]

    @property
    def counts(self) -> Counter[Outcome]:
        """Of the cases that count: the reference says nothing about a real cluster."""
        counted = (c for c in self.cases if c.level == "cluster" or self.backend == "fake")
        return Counter(case.outcome for case in counted)

    @property
    def exit_status(self) -> int:
        return self._verdict()[0]

    @property
    def verdict(self) -> str:
        return self._verdict()[1]

    def _verdict(self) -> tuple[int, str]:
        counts = self.counts
        if self.problems:
            return NO_VERDICT, f"NO VERDICT: {self.problems[0].splitlines()[0]}"
        if counts[Outcome.FAILED]:
            return DOES_NOT_CONFORM, f"DOES NOT CONFORM: {counts[Outcome.FAILED]} failed"
        if unfinished := counts[Outcome.ERROR] + counts[Outcome.NOT_RUN]:
            return NO_VERDICT, f"NO VERDICT: {unfinished} did not run to the end"
        if not counts[Outcome.PASSED]:
            return NO_VERDICT, "NO VERDICT: no case ran"
        return CONFORMS, f"CONFORMS: {counts[Outcome.PASSED]} passed"
