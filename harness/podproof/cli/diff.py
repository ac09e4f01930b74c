"""Show what changed between two reports; exit 1 on a regression, 3 on lost coverage."""

import argparse
from pathlib import Path

from podproof.cli.output import say
from podproof.errors import SetupError
from podproof.reporting import files, json_report, terminal
from podproof.reporting.changes import overview_of_changes
from podproof.reporting.comparison import compare
from podproof.reporting.redaction import publishable
from podproof.reporting.text import one_line
from podproof.verdict.exit_status import NO_VERDICT


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("before", type=Path, metavar="BEFORE", help="a report.json or its folder")
    add("after", type=Path, metavar="AFTER", help="the one to compare with it")
    add("--report", type=Path, metavar="DIR", help="also write diff.md and diff.html there")


def execute(arguments: argparse.Namespace) -> int:
    if arguments.report:
        files.prepare_folder(arguments.report, files.OF_A_DIFF)
    before, after = (publishable(json_report.load(p)) for p in (arguments.before, arguments.after))
    overview = overview_of_changes(before, after, compare(before, after))
    facts = (f"{label}: {text}" for label, text in overview.facts)
    for line in (*facts, *(line for line, _ in terminal.body_of(overview)), overview.heading):
        print(one_line(line))
    try:
        if arguments.report:
            files.write_diff(overview, arguments.report)
    except SetupError as error:
        say(str(error))
        return overview.exit_status or NO_VERDICT
    return overview.exit_status
