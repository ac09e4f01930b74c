"""Show what changed between two reports; exit 1 on a regression."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from podproof.reporting import json_report
from podproof.reporting.comparison import Comparison, compare
from podproof.reporting.results import BROKE
from podproof.reporting.text import printable


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", type=Path, metavar="REPORT_A", help="a report.json or its folder")
    parser.add_argument("after", type=Path, metavar="REPORT_B", help="the one to compare with it")


def execute(arguments: argparse.Namespace) -> int:
    before, after = json_report.load(arguments.before), json_report.load(arguments.after)
    comparison = compare(before, after)
    for line in [f"A: {before.subject}", f"B: {after.subject}", *_lines(comparison)]:
        print(printable(line))
    return comparison.exit_status


def _lines(comparison: Comparison) -> Iterator[str]:
    for change in comparison.changes:
        a, b = change.before, change.after
        yield ""
        outcomes = f"{a.outcome.words} -> {b.outcome.words}" if a.outcome != b.outcome else ""
        label = "REGRESSION" if change.is_regression else "changed"
        yield f"{label}: {b.id}" + (f": {outcomes}" if outcomes else "")
        yield f"  {b.rule}"
        yield from (f"  {n}: {r.headline}" for n, r in (("A", a), ("B", b)) if r.outcome in BROKE)
        yield from (f"  {observation}" for observation in change.observations)
    yield ""
    if comparison.only_before or comparison.only_after:
        yield f"Not compared: {comparison.only_before} only in A, {comparison.only_after} only in B"
    if not comparison.after_finished:
        yield "B did not finish, so it may hide a regression"
    regressions = sum(change.is_regression for change in comparison.changes)
    if not comparison.compared:
        yield "No case ran in both, so nothing was compared"
    elif comparison.changes:
        changed = f"{len(comparison.changes)} changed, {regressions} regressed"
        yield f"{comparison.compared} cases compared: {changed}"
    else:
        yield f"{comparison.compared} cases compared: no difference"
