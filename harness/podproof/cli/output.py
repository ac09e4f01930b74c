"""What a command that runs no pytest shows and writes."""

from collections.abc import Callable

from podproof.reporting import outputs, terminal
from podproof.reporting.redaction import publishable, redact
from podproof.reporting.text import one_paragraph
from podproof.settings import Options
from podproof.verdict.results import Report


def say(line: str) -> None:
    show(f"podproof: {one_paragraph(redact(line))}")


def show(text: str) -> None:
    """Prints text from a report that is already `publishable`."""
    print(text, flush=True)


def conclude(report: Report, options: Options, *more: Callable[[], None]) -> int:
    """Shows the verdict, writes the files, and returns the exit status."""
    report = publishable(report)
    for problem in report.problems:
        say(problem)
    for line, _ in terminal.summary(report):
        show(line)
    return outputs.write(report, options, say, *more)
