"""What a file descriptor can lead to."""

from collections.abc import Callable
from dataclasses import dataclass

from podproof.fake.shell.files import FileSystem
from podproof.fake.shell.limits import check_length


@dataclass(eq=False)
class Buffer:
    """Text on its way to a reader: a pipe, a here-document or a file opened for reading."""

    text: str = ""
    is_held: bool = False
    """Someone outside the container may yet write to it."""


@dataclass(frozen=True)
class Pipe:
    """The end of a pipe that is written."""

    buffer: Buffer

    def __call__(self, text: str) -> None:
        check_length(len(self.buffer.text) + len(text))
        self.buffer.text += text


@dataclass(eq=False)
class OpenFile:
    files: FileSystem
    path: str

    def __call__(self, text: str) -> None:
        self.files.extend(self.path, text)


Stream = Buffer | Callable[[str], None]
"""A buffer is read; anything else is called with the text to write."""

Descriptors = dict[int, Stream]
