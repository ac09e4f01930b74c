"""A rule: something that must hold, and the source that says so."""

from dataclasses import asdict, dataclass

from podproof.cases import Basis, Case, Upstream
from podproof.verdict.results import Command, Outcome, Result


@dataclass(frozen=True)
class Rule:
    command: Command
    """The command that tries it."""
    id: str
    text: str
    source: str
    """What promises the rule, or why it is merely observed."""
    basis: Basis = "promised"
    upstream: Upstream | None = None

    @classmethod
    def of(cls, case: Case) -> "Rule":
        source = case.observed or case.citation
        return cls("run", case.id, case.rule, source, case.basis, case.upstream)

    def result(self, outcome: Outcome, message: str = "", level: str = "cluster") -> Result:
        return Result(
            self.id,
            level,
            outcome,
            rule=self.text,
            upstream=asdict(self.upstream) if self.upstream else None,
            message=message,
            basis=self.basis,
            source=self.source,
            command=self.command,
        )
