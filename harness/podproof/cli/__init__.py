"""The `podproof` command. Each subcommand's module declares its arguments and returns a status."""

import argparse
import os
import sys
import traceback
from collections.abc import Sequence
from importlib.metadata import version

from podproof.cli import check, clean, diff, explore, listing, merge, rbac, run, serve
from podproof.errors import Inconclusive, SetupError, UsageError
from podproof.reporting.text import printable, redactor
from podproof.verdict.exit_status import BAD_USAGE, NO_VERDICT

_COMMANDS = {
    "run": run,
    "check": check,
    "explore": explore,
    "list": listing,
    "merge": merge,
    "diff": diff,
    "clean": clean,
    "rbac": rbac,
    "serve": serve,
}


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="podproof",
        description="Check a Kubernetes cluster's pod lifecycle.",
        epilog="Exit status: 0 conforms, 1 does not, 2 bad usage, 3 no verdict.",
    )
    top.add_argument("--version", action="version", version=f"podproof {version('podproof')}")
    commands = top.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        summary = str(module.__doc__)
        module.declare(commands.add_parser(name, help=summary, description=summary))
    return top


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if argv and argv[0] in ("run", "check", "explore"):
        run.withdraw_old_report(argv[1:])
    arguments = parser().parse_args(argv)
    try:
        return int(_COMMANDS[arguments.command].execute(arguments))
    except (UsageError, SetupError, Inconclusive) as error:
        _complain(f"podproof: {error}")
        return BAD_USAGE if isinstance(error, UsageError) else NO_VERDICT
    except BrokenPipeError:
        # The reader has gone, as `head` does; keep Python from complaining again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return NO_VERDICT
    except Exception:
        _complain(traceback.format_exc())  # Left to Python, the status would be 1.
        return NO_VERDICT


def _complain(text: str) -> None:
    print(printable(redactor()(text)), file=sys.stderr)
