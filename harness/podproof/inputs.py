"""Reads the YAML files that users hand to podproof, however their editors saved them."""

import codecs
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from podproof.errors import UsageError

_MARKED_ENCODINGS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    encoding = _encoding_of(data)
    try:
        return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}, line {line}: not valid text; save the file as UTF-8") from None


def read_yaml(path: Path) -> Any:
    """The file's one document, or None if it is empty."""
    text = read_text(path)
    if "\t" in text:
        with suppress(ValueError):  # JSON may be indented with tabs, which PyYAML refuses.
            text = json.dumps(json.loads(text), ensure_ascii=False)
    documents = [found for found in _documents(path, text) if found is not None]
    if len(documents) > 1:
        raise UsageError(f"{path} holds more than one YAML document; give each a file of its own")
    return documents[0] if documents else None


def _documents(path: Path, text: str) -> list[Any]:
    try:
        return list(yaml.safe_load_all(text))
    except ValueError as error:
        raise UsageError(f"{path}: not valid YAML: {error}; put the value in quotes") from None
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else 1
        cause = ", ".join(filter(None, (error.context, error.problem)))
    except yaml.reader.ReaderError as error:
        line, cause = text.count("\n", 0, error.position) + 1, "it holds a control character"
    raise UsageError(f"{path}, line {line}: not valid YAML: {cause}")


def _encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKED_ENCODINGS:
        if data.startswith(mark):
            return encoding
    if b"\0" in data[:2]:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return "utf-8-sig"
