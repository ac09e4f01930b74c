"""Run your own manifests, and report how each workload starts, stops and rolls."""

import argparse
import sys
from functools import partial
from pathlib import Path

from podproof.cli.output import conclude, say, show
from podproof.errors import UsageError
from podproof.files import STANDARD_INPUT, write_new
from podproof.reporting import files
from podproof.runner import config_file
from podproof.settings import FLAGS, GATE_FLAGS, Options, add_flags, count
from podproof.verdict import known_failures
from podproof.verdict.exit_status import NO_VERDICT
from podproof.verdict.results import Outcome

_WAIT = 90
_LONGEST_WAIT = 86_400
_OF_NO_USE = ("absent-feature", "allow-disruptive")
_SHARED = ("report", "known-failures", "write-known-failures")


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a manifest, a folder, or - for standard input")
    meaning = f"how long a workload may go without progress (default: {_WAIT})"
    add("--wait", type=count, default=_WAIT, metavar="SECONDS", help=meaning)
    meaning = "kind: copy this local image to the nodes first; repeatable"
    add("--load-image", action="append", default=[], metavar="IMAGE", help=meaning)
    add_flags(add, (flag for flag in FLAGS if flag.name not in _OF_NO_USE))
    add_flags(add, (flag for flag in GATE_FLAGS if flag.name in _SHARED))


def execute(arguments: argparse.Namespace) -> int:
    from podproof.check.application import read_application  # The client is slow to import.
    from podproof.check.session import run_check

    stored = config_file.stored_for(arguments)
    options = Options.from_arguments(arguments, stored | {"strict": False})
    if not 0 < arguments.wait <= _LONGEST_WAIT:
        raise UsageError(f"--wait takes from 1 to {_LONGEST_WAIT} seconds")
    if arguments.load_image and options.backend == "existing":
        raise UsageError("only kind can load a local image; push it to a registry")
    known = known_failures.load(options.known_failures) if options.known_failures else []
    if options.write_known_failures:
        known_failures.check_is_new(options.write_known_failures)
    if options.report:
        files.prepare_folder(options.report)
    application = read_application([_source(text) for text in dict.fromkeys(arguments.paths)])

    report = run_check(application, options, known, arguments.wait, arguments.load_image, say)
    report = files.publishable(report)
    for result in report.cases:
        if result.outcome in (Outcome.FAILED, Outcome.ERROR):
            show(f"\n{result.id}\n{result.details}")
    if options.write_known_failures and report.exit_status != NO_VERDICT:
        entries = known_failures.starting_point(report, lambda _: [])
        write = partial(write_new, options.write_known_failures, entries)
        return conclude(report, options.report, write)
    return conclude(report, options.report)


def _source(text: str) -> Path:
    if text == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise UsageError("- reads standard input, and nothing is piped in; try `helm template |`")
    return STANDARD_INPUT if text == "-" else Path(text)
