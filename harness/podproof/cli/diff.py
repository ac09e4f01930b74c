"""Show what changed between two reports; exit 1 on a regression, 3 on lost coverage."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from podproof.reporting import json_report
from podproof.reporting.comparison import Change, Comparison, compare
from podproof.reporting.text import one_line
from podproof.verdict.results import HELD, Result


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", type=Path, metavar="REPORT_A", help="a report.json or its folder")
    parser.add_argument("after", type=Path, metavar="REPORT_B", help="the one to compare with it")


def execute(arguments: argparse.Namespace) -> int:
    before, after = json_report.load(arguments.before), json_report.load(arguments.after)
    comparison = compare(before, after)
    for line in [f"A: {before.subject}", f"B: {after.subject}", *_lines(comparison)]:
        print(one_line(line))
    return comparison.exit_status


def _lines(comparison: Comparison) -> Iterator[str]:
    for change in comparison.changes:
        yield ""
        yield from _change(change)
    if comparison.lost:
        yield ""
        yield from (_loss(before, after) for before, after in comparison.lost)
    yield ""
    if comparison.only_before or comparison.only_after:
        yield f"Not compared: {comparison.only_before} only in A, {comparison.only_after} only in B"
    if not comparison.after_finished:
        yield "B did not finish, so it may hide a regression"
    if comparison.lost:
        yield f"B did not try {len(comparison.lost)} that passed in A, so it may hide a regression"
    regressions = sum(change.is_regression for change in comparison.changes)
    if not comparison.compared:
        yield "No case ran in both, so nothing was compared"
    elif comparison.changes or comparison.lost:
        changed = f"{len(comparison.changes)} changed, {regressions} regressed"
        lost = f", {len(comparison.lost)} lost" if comparison.lost else ""
        yield f"{comparison.compared} cases compared: {changed}{lost}"
    else:
        yield f"{comparison.compared} cases compared: no difference"


def _change(change: Change) -> Iterator[str]:
    a, b = change.before, change.after
    outcomes = "" if a and a.outcome == b.outcome else f": {_outcomes(a, b)}"
    yield f"{'REGRESSION' if change.is_regression else 'changed'}: {b.id}{outcomes}"
    yield f"  {b.rule}"
    for name, result in (("A", a), ("B", b)):
        if result and result.outcome not in HELD and result.headline:
            yield f"  {name}: {result.headline}"
    yield from (f"  {observation}" for observation in change.observations)


def _loss(before: Result, after: Result | None) -> str:
    cause = f" ({after.headline})" if after and after.headline else ""
    return f"LOST: {before.id}: {_outcomes(before, after)}{cause}"


def _outcomes(*results: Result | None) -> str:
    return " -> ".join(result.outcome.words if result else "absent" for result in results)
