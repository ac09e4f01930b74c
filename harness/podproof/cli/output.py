"""What a command that runs no pytest shows and writes."""

from collections.abc import Callable
from pathlib import Path

from podproof.errors import SetupError
from podproof.reporting import files, terminal
from podproof.reporting.redaction import publishable, redact
from podproof.reporting.text import one_paragraph
from podproof.verdict.exit_status import NO_VERDICT
from podproof.verdict.results import Report


def say(line: str) -> None:
    show(f"podproof: {one_paragraph(redact(line))}")


def show(text: str) -> None:
    """Prints text from a report that is already `publishable`."""
    print(text, flush=True)


def conclude(report: Report, folder: Path | None, *more: Callable[[], None]) -> int:
    """Shows the verdict and writes the report. Each of `more` writes some other file.

    A file that cannot be written turns a pass into no verdict, and leaves a failure as it is.
    """
    report = publishable(report)
    for problem in report.problems:
        say(problem)
    for line, _ in terminal.summary(report):
        show(line)
    status = report.exit_status
    for write in (lambda: files.write_report(report, folder) if folder else None, *more):
        try:
            write()
        except SetupError as error:
            say(str(error))
            status = status or NO_VERDICT
    return status
