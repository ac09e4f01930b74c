"""The table by suite and the verdict, as lines with pytest's markup."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from podproof.reporting.results import CONFORMS, DOES_NOT_CONFORM, Outcome, Report

Line = tuple[str, dict[str, bool]]


def summary(report: Report) -> Iterator[Line]:
    yield "", {}
    yield from _table(report)
    reasons = Counter(c.message for c in report.cases if c.outcome is Outcome.UNSUPPORTED)
    for reason, count in reasons.items():
        yield f"{count} unsupported: {reason}", {}
    version = report.versions.get("server", "unknown")
    seed = "" if report.seed is None else f", seed {report.seed}"
    busy = sum(case.seconds for case in report.cases)
    yield "", {}
    yield (
        f"{report.backend} backend, Kubernetes {version}{seed}: "
        f"{report.seconds:.1f} s for {busy:.1f} s of cases",
        {},
    )
    colour = {CONFORMS: "green", DOES_NOT_CONFORM: "red"}.get(report.exit_status, "yellow")
    yield report.verdict, {colour: True, "bold": True}


def _table(report: Report) -> Iterator[Line]:
    rows: dict[tuple[str, str], Counter[Outcome]] = defaultdict(Counter)
    for case in report.cases:
        rows[case.suite, case.level][case.outcome] += 1
    seen = {case.outcome for case in report.cases} | {Outcome.PASSED, Outcome.FAILED}
    columns = [outcome for outcome in Outcome if outcome in seen]
    heads = "".join(f"  {outcome.replace('_', ' ')}" for outcome in columns)
    yield f"{'suite':<19}{'level':<9}{heads}", {"bold": True}
    for (suite, level), counts in sorted(rows.items()):
        cells = "".join(f"  {counts[outcome]:>{len(outcome)}}" for outcome in columns)
        yield f"{suite:<19}{level:<9}{cells}", {"red": bool(counts[Outcome.FAILED])}
