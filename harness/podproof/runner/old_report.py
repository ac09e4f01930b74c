"""Removes an earlier run's report first of all, so that no failed start can leave it green."""

from contextlib import suppress
from pathlib import Path

from podproof.errors import UsageError
from podproof.reporting import json_report
from podproof.reporting.files import remove_report
from podproof.runner import config_file


def withdraw_old_report(folder: Path | None, configuration: Path | None, read: Path | None) -> None:
    """Unless the run has yet to `read` it, for `--only-failed`."""
    with suppress(UsageError, OSError):  # The run itself says what is wrong with either.
        folder = folder or (configuration and config_file.path_at("report", configuration))
        read = read or (configuration and config_file.path_at("only_failed", configuration))
    with suppress(OSError):
        if folder and not (read and json_report.file_of(read).resolve().parent == folder.resolve()):
            remove_report(folder)
