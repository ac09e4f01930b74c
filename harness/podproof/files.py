"""Reads the YAML files that users hand to podproof, and writes files whole or not at all."""

import difflib
import os
import re
import sys
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml
from yaml.reader import Reader, ReaderError

from podproof.errors import SetupError, UsageError
from podproof.kube.go_yaml import Nodes, Unusable

STANDARD_INPUT = Path("standard input")
_LARGEST_YAML = 32 * 2**20


def read_bytes(path: Path) -> bytes:
    try:
        return sys.stdin.buffer.read() if path is STANDARD_INPUT else path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None


def read_text(path: Path) -> str:
    """Of a YAML file. PyYAML's reader heeds a byte-order mark, and ends the text with a NUL."""
    if len(data := read_bytes(path)) > _LARGEST_YAML:
        raise UsageError(f"{path} is larger than 32 MiB; split it into several files")
    try:
        return str(_Reader(data).prefix(len(data))).strip("\0\ufeff").replace("\r\n", "\n")
    except ReaderError as error:
        line, fault = data.count(b"\n", 0, error.position) + 1, "not valid text"
    except _ControlCharacter as found:
        line, fault = found.args[0], "it holds a control character"
    raise UsageError(f"{path}, line {line}: {fault}; save the file as UTF-8")


class _ControlCharacter(Exception):
    """Holds its line."""


class _Reader(Reader):
    def check_printable(self, data: str) -> None:
        """PyYAML tells only how many characters precede one, which is no place in the bytes."""
        if found := self.NON_PRINTABLE.search(data):
            raise _ControlCharacter(data.count("\n", 0, found.start()) + 1)


def read_yaml(path: Path) -> Any:
    """The file's one document, or None if it is empty."""
    node = read_yaml_node(path)
    return None if node is None else value_of(node, path)


def read_yaml_node(path: Path) -> yaml.Node | None:
    with naming_the_line(path):
        nodes = [node for node in Nodes(read_text(path)).documents() if not is_null(node)]
    if len(nodes) > 1:
        raise UsageError(
            f"{path}, line {nodes[1].start_mark.line + 1}: more than one YAML document; "
            "give each a file of its own"
        )
    return nodes[0] if nodes else None


def value_of(node: yaml.Node, path: Path) -> Any:
    with naming_the_line(path):
        try:
            return yaml.SafeLoader("").construct_document(node)
        except ValueError as error:
            raise UsageError(f"{path}: not valid YAML: {error}; put the value in quotes") from None


class Mistake(Exception):
    """Something wrong with a node of a file in one of podproof's own formats."""

    def __init__(self, node: yaml.Node, message: str) -> None:
        super().__init__(message)
        self.line = node.start_mark.line + 1


@contextmanager
def locating_mistakes(path: Path) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        raise UsageError(f"{path}, line {mistake.line}: {mistake}") from None


def entries_of(node: yaml.Node, allowed: Collection[str]) -> dict[str, yaml.Node]:
    expected = ", ".join(allowed)
    if not isinstance(node, yaml.MappingNode):
        raise Mistake(node, f"expected an entry with the keys {expected}")
    entries = {}
    for key, value in node.value:
        name = text_of(key)
        if name not in allowed:
            nearest = difflib.get_close_matches(name, allowed, n=1, cutoff=0.5)
            hint = f"did you mean {nearest[0]}?" if nearest else f"the keys here are {expected}"
            raise Mistake(key, f"unknown key {name!r}; {hint}")
        if name in entries:
            raise Mistake(key, f"{name} is given twice; keep one, or start each entry with a dash")
        entries[name] = value
    return entries


def text_of(node: yaml.Node) -> str:
    """As it was typed, which keeps 1.30 from becoming 1.3."""
    if not isinstance(node, yaml.ScalarNode):
        raise Mistake(node, "expected plain text here; put it in quotes")
    return "" if is_null(node) else str(node.value).strip()


def is_null(node: yaml.Node) -> bool:
    return bool(node.tag.endswith(":null"))


def check_format(entries: Mapping[str, yaml.Node], number: int) -> None:
    if "format" in entries and text_of(entries["format"]) != str(number):
        raise Mistake(entries["format"], f"this podproof reads format {number}; upgrade it")


def make_writable(folder: Path, what: str, without: Collection[str] = ()) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        for name in without:
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        advice = "name a writable folder"
        raise UsageError(f"cannot write {what} to {folder}: {error.strerror}; {advice}") from None


def write_whole(path: Path, text: str, *, private: bool = False) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600 if private else 0o666, exist_ok=False)
        draft.write_bytes(text.encode())
        draft.replace(path)
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def naming_the_line(path: Path) -> Iterator[None]:
    try:
        yield
        return
    except RecursionError:
        line, cause = 1, "it is nested too deeply"
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else 1
        cause = ", ".join(filter(None, (error.context, error.problem)))
        if "maximum nesting depth" in cause:
            cause = "it is nested too deeply"
        if isinstance(error, Unusable):
            raise UsageError(f"{path}, line {line}: {cause}") from None
        if re.search(r"scanning an? (alias|block scalar)|mapping values are not allowed", cause):
            cause += "; put a value in quotes if it starts with * or >, or holds a colon"
    raise UsageError(f"{path}, line {line}: not valid YAML: {cause}")
