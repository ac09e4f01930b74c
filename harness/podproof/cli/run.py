"""Run the suites and give a verdict."""

import argparse
import difflib
import subprocess
import sys
from pathlib import Path

import pytest

from podproof.errors import SetupError, UsageError
from podproof.runner import config_file, invocation, teams
from podproof.runner.credentials import logged_in
from podproof.settings import FLAGS, GATE_FLAGS, Options, add_flags, as_words, count
from podproof.verdict.exit_status import BAD_USAGE, NO_VERDICT

_WORKERS = {"kind": 24, "existing": 16}
"""Cases on a real cluster mostly wait, so these do not depend on the number of cores."""


def declare(parser: argparse.ArgumentParser) -> None:
    suites = ", ".join(invocation.suite_names())
    parser.add_argument(
        "suites", nargs="*", metavar="NAME", help=f"cases' ids, or suites: {suites} (default: all)"
    )
    parser.add_argument("-k", metavar="EXPR", help="only cases whose id matches, as in pytest")
    parser.add_argument(
        "-n",
        type=count,
        metavar="N",
        help="cases to run at once (default: up to {kind} on kind, {existing} on an existing "
        "cluster, and 1 on the fake)".format_map(_WORKERS),
    )
    parser.add_argument(
        "-v", "--verbose", action="store_true", default=None, help="a line for each case"
    )
    add_flags(parser.add_argument, FLAGS + GATE_FLAGS)


@invocation.without_the_users_settings()
def execute(arguments: argparse.Namespace) -> int:
    stored = config_file.stored_for(arguments)
    options = Options.from_arguments(arguments, stored)
    if any("/" in name for name in arguments.suites):
        stored.pop("k", None)  # A case that is named is run.
    for key in ("suites", "k", "n", "verbose"):
        if key in stored and getattr(arguments, key) in (None, []):
            setattr(arguments, key, stored[key])
    own = teams.paths_of(options.suite)
    words = invocation.first_words(own) + as_words(arguments, FLAGS + GATE_FLAGS, "podproof-")
    words += _picked([name.rstrip("/") for name in arguments.suites], own)
    words += [f"-k={arguments.k}"] if arguments.k else []

    workers = arguments.n
    if workers is None and options.backend != "fake":
        is_filtered = arguments.suites or arguments.k or options.only_failed
        most = _WORKERS[options.backend]
        workers = min(most, _count_selected(words)) if is_filtered else most
    if workers and options.namespaces:
        workers = min(workers, len(options.namespaces))  # Each case has one to itself.
    words += [f"-n{workers}", "--maxschedchunk=1"] if workers and workers > 1 else []
    words += ["-vv"] if arguments.verbose else []
    with logged_in(options):
        status = pytest.main(words)
    if status == pytest.ExitCode.NO_TESTS_COLLECTED:
        raise SetupError("no verdict: no case was selected; `podproof list` shows their ids")
    unusual = {pytest.ExitCode.USAGE_ERROR: BAD_USAGE, pytest.ExitCode.INTERRUPTED: NO_VERDICT}
    return next((ours for theirs, ours in unusual.items() if status == theirs), int(status))


def _count_selected(words: list[str]) -> int:
    """Only pytest knows what `-k` selects. If it fails here, the run itself will say why."""
    command = [sys.executable, "-P", "-m", "pytest", *words, "--collect-only"]
    listing = subprocess.run(command, capture_output=True, check=False).stdout
    return sum(b".py::" in line for line in listing.splitlines())


def _picked(asked: list[str], own: tuple[Path, ...]) -> list[str]:
    """What pytest is to collect, and to keep of that."""
    shipped = invocation.suite_names()
    known = [*shipped, *dict.fromkeys(check.case.suite for check in teams.checks_in(own))]
    for name in asked:
        if name.partition("::")[0].endswith(".py"):
            hint = "run tests of your own with pytest, or add them as cases with --suite"
            raise UsageError(f"there is no suite {name!r}; {hint}")
        if (suite := name.partition("/")[0]) not in known:
            nearest = difflib.get_close_matches(suite, known, n=1)
            hint = f"did you mean {nearest[0]}?" if nearest else f"choose from {', '.join(known)}"
            raise UsageError(f"there is no suite {suite or name!r}; {hint}")
    suites = dict.fromkeys(name.partition("/")[0] for name in asked) or known
    paths = [invocation.suites_folder() / suite for suite in suites if suite in shipped]
    return [*map(str, [*paths, *own]), *(f"--podproof-pick={name}" for name in asked)]
