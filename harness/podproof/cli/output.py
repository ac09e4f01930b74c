"""What a command that runs no pytest shows and writes."""

from contextlib import suppress
from pathlib import Path

from podproof.reporting import files, terminal
from podproof.reporting.text import printable, redactor
from podproof.verdict.results import Report


def say(line: str) -> None:
    show(f"podproof: {printable(redactor()(line))}")


def show(text: str) -> None:
    with suppress(OSError):  # A closed terminal must not stop the clean-up.
        print(text, flush=True)


def conclude(report: Report, folder: Path | None) -> int:
    for problem in report.problems:
        say(problem)
    for line, _ in terminal.summary(report):
        show(line)
    if folder:
        files.write_report(report, folder)
    return report.exit_status
