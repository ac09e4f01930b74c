"""Reads manifests from YAML and JSON files, with the meaning that kubectl gives them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from podproof.errors import UsageError
from podproof.files import STANDARD_INPUT, read_yaml_nodes, value_of
from podproof.kube.objects import Object, dig

_SUFFIXES = (".yaml", ".yml", ".json")
_MOST_VALUES = 500_000
"""More than fit in the largest request that a server accepts."""
_FIRST = ("Namespace", "CustomResourceDefinition", "ServiceAccount")
_TAG = "tag:yaml.org,2002:"
_EXPONENT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")
_OCTAL = re.compile(r"0o[0-7]+")


@dataclass(frozen=True)
class Document:
    object: Object
    origin: str


def read_manifests(path: Path) -> list[Document]:
    """From a file, or from all in a folder and below it. What others depend on comes first."""
    files = [path]
    if path is not STANDARD_INPUT and path.is_dir():
        files = [
            file
            for file in sorted(path.rglob("*"))
            if file.suffix.lower() in _SUFFIXES
            and file.is_file()
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
    found = [m for file in files for node in read_yaml_nodes(file) for m in _manifests(node, file)]
    if not found:
        raise UsageError(
            f"{path} holds no manifest; expected YAML or JSON with apiVersion and kind"
        )
    rank = {kind: index for index, kind in enumerate(_FIRST)}
    return sorted(found, key=lambda manifest: rank.get(manifest.object["kind"], len(rank)))


def _manifests(node: yaml.Node, file: Path) -> Iterator[Document]:
    origin = f"{file}, line {node.start_mark.line + 1}"
    if _prepare(node, file, {}) > _MOST_VALUES:
        raise UsageError(f"{origin}: its aliases expand to more than any server accepts")
    yield from _unpacked(value_of(node, file), origin)


def _unpacked(value: Any, origin: str) -> Iterator[Document]:
    if not isinstance(value, dict):
        raise UsageError(f"{origin}: expected an object with apiVersion, kind and metadata")
    if str(value.get("kind")).endswith("List") and "items" in value and "spec" not in value:
        if not isinstance(value["items"], list | None):
            raise UsageError(f"{origin}: items is not a list")
        for index, item in enumerate(value["items"] or ()):
            yield from _unpacked(item, f"{origin}, item {index + 1}")
        return
    name = dig(value, "metadata", "name") or dig(value, "metadata", "generateName")
    needed = {
        "apiVersion": value.get("apiVersion"),
        "kind": value.get("kind"),
        "metadata.name": name,
    }
    for field, given in needed.items():
        if not isinstance(given, str) or not given:
            raise UsageError(f"{origin}: {field} is missing, or is not text")
    yield Document(value, origin)


def _prepare(node: yaml.Node, file: Path, sizes: dict[int, int]) -> int:
    """Retag scalars as Go's YAML reads them. Returns the size once aliases are expanded."""
    if isinstance(node, yaml.ScalarNode):
        node.tag = _go_tag(node)
        return 1
    if id(node) not in sizes:
        sizes[id(node)] = _MOST_VALUES  # What an alias to its own parent comes to.
        children = node.value
        if isinstance(node, yaml.MappingNode):
            children = [child for pair in node.value for child in pair]
            if templated := [k for k, _ in node.value if not isinstance(k, yaml.ScalarNode)]:
                raise UsageError(
                    f"{file}, line {templated[0].start_mark.line + 1}: this looks like a "
                    "template; render it first, for example with `helm template`"
                )
        sizes[id(node)] = 1 + sum(_prepare(child, file, sizes) for child in children)
    return sizes[id(node)]


def _go_tag(node: yaml.ScalarNode) -> str:
    kind = node.tag.removeprefix(_TAG)
    is_clock_time = kind in ("int", "float") and ":" in node.value
    if kind in ("timestamp", "value", "binary") or is_clock_time:
        return f"{_TAG}str"
    if kind == "str" and node.style is None and _EXPONENT.fullmatch(node.value):
        return f"{_TAG}float"
    if kind == "str" and node.style is None and _OCTAL.fullmatch(node.value):
        return f"{_TAG}int"
    return str(node.tag)
