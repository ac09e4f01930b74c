"""Writes a file whole or not at all."""

import os
from contextlib import suppress
from pathlib import Path

from podproof.errors import SetupError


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
