"""Regular expressions that users write. RE2 has Go's syntax, and takes linear time."""

from functools import lru_cache
from typing import Any

import re2


@lru_cache(maxsize=256)
def compiled(pattern: str) -> Any:
    """Raises ValueError."""
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(encodable(pattern), options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")) from None


def matches(pattern: str, text: str) -> bool:
    return not pattern or compiled(pattern).search(encodable(text)) is not None


def encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
