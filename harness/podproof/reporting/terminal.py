"""The table by suite and the verdict, as lines with pytest's markup."""

from collections import Counter
from collections.abc import Iterator

from podproof.reporting.text import one_line
from podproof.verdict.conclusion import verdict_of
from podproof.verdict.exit_status import CONFORMS, DOES_NOT_CONFORM
from podproof.verdict.results import Outcome, Report, Result

Line = tuple[str, dict[str, bool]]


def progress(result: Result, done: int, total: int) -> Line:
    count = f"{done:>{len(str(total))}}/{total}"
    line = f"[{count}] {result.outcome.words:<13} {result.id} ({result.seconds:.1f} s)"
    return line, {"red": result.outcome in (Outcome.FAILED, Outcome.ERROR)}


def summary(report: Report) -> Iterator[Line]:
    if report.cases:
        yield "", {}
        yield from _table(report.table())
    yield "", {}
    for note in _notes(report):
        yield one_line(note), {}
    busy = sum(case.seconds for case in report.cases)
    of_cases = (
        "" if all(case.command != "run" for case in report.cases) else f" for {busy:.1f} s of cases"
    )
    yield one_line(f"{report.subject}: {report.seconds:.1f} s{of_cases}"), {}
    verdict = verdict_of(report)
    colour = {CONFORMS: "green", DOES_NOT_CONFORM: "red"}.get(verdict.exit_status, "yellow")
    yield one_line(str(verdict)), {colour: True, "bold": True}


def _table(rows: list[list[str]]) -> Iterator[Line]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = [
            cell.ljust(width) if index < 2 else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        yield "  ".join(cells), {"bold": row is rows[0]}


def _notes(report: Report) -> Iterator[str]:
    for case in report.worst_first():
        if case.outcome in (Outcome.FAILED, Outcome.ERROR, Outcome.FLAKY, Outcome.DIFFERS):
            yield f"{case.outcome.words}: {case.id}: {case.headline}"
            if case.outcome in (Outcome.FAILED, Outcome.ERROR):
                yield from (f"    {line}" for line in case.context)
        elif case.outcome is Outcome.PASSED and case.command == "check":
            yield f"passed: {case.id}: {case.headline}"
        elif case.is_accepted_bug:
            yield f"accepted known bug: {case.id}: {case.known_reason}"
        elif case.outcome is Outcome.KNOWN_FAILURE:
            yield f"known failure: {case.id}: {case.known_reason}"
    for case in report.fixed:
        yield f"now passes: {case.id} is listed as a known failure; remove or narrow its entry"
    reasons = Counter(c.message for c in report.cases if c.outcome is Outcome.UNSUPPORTED)
    yield from (f"{count} unsupported: {reason}" for reason, count in reasons.items())
    yield from report.notes
    yield from report.coverage
