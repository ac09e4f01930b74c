"""`summary.md`, for a pipeline's summary page."""

import re
from collections import Counter
from collections.abc import Iterator

from podproof.verdict.conclusion import verdict_of
from podproof.verdict.results import Outcome, Report

_MOST_DETAILED_CASES = 25
_LONGEST_HEADLINE = 500
_LONGEST_MESSAGE = 8000
"""Together these keep a summary under GitHub's limit of 1 MiB a step."""


def render(report: Report) -> str:
    return "\n\n".join(_blocks(report)) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    verdict = verdict_of(report)
    yield f"## podproof: {verdict.title}"
    rest = verdict.reason + verdict.remarks
    yield f"{_code(rest)} on {_code(report.subject)}, in {report.seconds:.0f} s."
    yield from map(_fenced, report.problems)
    if report.cases:
        head, *rows = report.table()
        rule = ["---", "---"] + ["---:"] * (len(head) - 2)
        yield "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *rows))
    bad = [
        c
        for c in report.worst_first()
        if c.outcome in (Outcome.FAILED, Outcome.ERROR, Outcome.FLAKY)
    ]
    for case in bad[:_MOST_DETAILED_CASES]:
        yield f"### {case.outcome.words.capitalize()}: {_code(case.id)}"
        yield _fenced(case.details[:_LONGEST_MESSAGE])
    known = [case for case in report.cases if case.outcome is Outcome.KNOWN_FAILURE]
    reasons = Counter(c.message for c in report.cases if c.outcome is Outcome.UNSUPPORTED)
    lists = {
        "More that went wrong": [_code(case.id) for case in bad[_MOST_DETAILED_CASES:]],
        "Listed as known failures, but now passing": [_code(case.id) for case in report.fixed],
        "Known failures": [f"{_code(case.id)}: {_code(case.known_reason)}" for case in known],
        "Observed behaviour that differs here": [
            f"{_code(case.id)}: {_code(case.headline[:_LONGEST_HEADLINE])}"
            for case in report.cases
            if case.outcome is Outcome.DIFFERS
        ],
        "Scenarios" if report.exploration else "Nodes": list(map(_code, report.coverage)),
        "Notes": list(map(_code, report.notes)),
        "Unsupported": [f"{count} cases: {_code(reason)}" for reason, count in reasons.items()],
    }
    for heading, items in lists.items():
        if items:
            yield f"### {heading}"
            yield "\n".join(f"- {item}" for item in items)


def _code(text: str) -> str:
    """Only inside code is text safe from every dialect's links, mentions and markup."""
    line, ticks = " ".join(text.split()), _ticks(text, 1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"


def _fenced(text: str) -> str:
    return f"{_ticks(text, 3)}text\n{text}\n{_ticks(text, 3)}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
