"""Regenerate the fake API server's table of protobuf fields, after `generate_schemas.py`.

    pip install protobuf
    python scripts/generate_protobuf.py PATH_OF_KUBECTL

A kubectl up to 1.34 embeds the descriptor of each API package as a gzip stream.
"""

import json
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.message import DecodeError

FOLDER = Path(__file__).parent.parent / "harness/podproof/fake/apiserver"
SCALARS = {
    Field.TYPE_STRING: "string",
    Field.TYPE_BYTES: "bytes",
    Field.TYPE_BOOL: "bool",
    Field.TYPE_INT32: "int",
    Field.TYPE_INT64: "int",
}
SPECIAL = {"Time", "MicroTime", "Quantity", "IntOrString", "FieldsV1", "RawExtension"}


def descriptors(binary: bytes) -> Iterator[Any]:
    for start in re.finditer(b"\x1f\x8b\x08", binary):
        with suppress(zlib.error, DecodeError):
            stream = binary[start.start() : start.start() + 2**20]
            file = FileDescriptorProto.FromString(zlib.decompressobj(31).decompress(stream))
            if file.package.startswith("k8s.io."):
                yield file


def short_name(name: str) -> str:
    return ".".join(name.split(".")[-3:])


def type_of(field: Any, message: Any) -> str:
    last = field.type_name.rpartition(".")[2]
    if entry := next((nested for nested in message.nested_type if nested.name == last), None):
        return f"map[string]{type_of(entry.field[1], entry)}"
    item = SCALARS.get(field.type) or (last if last in SPECIAL else short_name(field.type_name))
    return f"[]{item}" if field.label == Field.LABEL_REPEATED else item


def main() -> None:
    structs = json.loads((FOLDER / "schemas.json").read_text())
    messages = {
        short_name(f"{file.package}.{message.name}"): message
        for file in descriptors(Path(sys.argv[1]).read_bytes())
        for message in file.message_type
    }
    # Definitions have unions that only Go reads, and a review's `extra` is a wrapped list.
    pending = [(name, structs[name]) for name in structs if not name.startswith("apiextensions.")]
    table: dict[str, dict[int, list[str]]] = {}
    for name, json_fields in pending:
        spelt = {field.lower(): field for field in json_fields}
        row = table[name] = {}
        for field in messages[name].field:
            kind, json_name = type_of(field, messages[name]), spelt.get(field.name.lower(), "")
            if "ExtraValue" not in kind:
                row[field.number] = [json_name, kind]
            if not json_name and kind not in messages:
                raise SystemExit(f"{name}.{field.name} has no JSON name")
            if not json_name and kind not in structs:  # It is inlined, here and everywhere.
                pending.append((kind, json_fields))
    lines = (f'"{name}":{json.dumps(table[name], separators=",:")}' for name in sorted(table))
    (FOLDER / "protobuf.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
