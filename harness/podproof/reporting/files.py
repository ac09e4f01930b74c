"""Writes a report's files, each whole or not at all."""

import os
from pathlib import Path

import msgspec

from podproof.errors import SetupError
from podproof.files import make_writable, write_whole
from podproof.reporting import html, json_report, junit, markdown
from podproof.reporting.text import hide_by_shape, map_strings, printable, redactor
from podproof.verdict.results import Report

_RENDERERS = {
    json_report.FILE_NAME: json_report.render,
    "junit.xml": junit.render,
    "summary.md": markdown.render,
    "report.html": html.render,
}


def prepare_folder(folder: Path) -> None:
    """Fail before the run rather than after it, and leave no old verdict to pass for this one."""
    make_writable(folder, "a report", without=_RENDERERS)


def remove_report(folder: Path) -> None:
    for name in _RENDERERS:
        (folder / name).unlink(missing_ok=True)


def publishable(report: Report) -> Report:
    fields = map_strings(msgspec.to_builtins(report), lambda text: printable(hide_by_shape(text)))
    # Only in free text: a password may well be a word that the format uses too.
    for name in ("problems", "notes"):
        fields[name] = list(map(redactor(), fields[name]))
    return msgspec.convert(fields, Report)


def write_report(report: Report, folder: Path) -> None:
    report = publishable(report)
    for name, render in _RENDERERS.items():
        write_whole(folder / name, render(report))
    if step_summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(step_summary).open("a", encoding="utf-8") as file:
                file.write(f"\n{markdown.render(report)}")
        except OSError as error:
            raise SetupError(f"cannot append to {step_summary}: {error.strerror}") from None
