"""The registry of every secret that this process has met. `reporting/redaction.py` hides them."""

import re
from urllib.parse import unquote, urlsplit

_TELLS_NOTHING = re.compile(
    r".{0,2}|[a-z]{3}|\d{3}|true|false|null|none|enabled|disabled|default|\[?redacted]?",
    re.IGNORECASE,
)
"""Hiding these would protect nobody, and would make the text around them unreadable."""

_secrets: dict[str, None] = {}
_public_names: set[str] = set()


def remember(*values: object) -> None:
    for value in values:
        if value is not None and not _TELLS_NOTHING.fullmatch(text := str(value).strip()):
            _secrets[text] = None


def known_secrets() -> frozenset[str]:
    """Returns them all, expired ones too. Ask again each time, since more are learned."""
    return frozenset(_secrets)


def count() -> int:
    """Returns how many are known. The number never falls."""
    return len(_secrets)


def remember_public(*names: str) -> None:
    """Notes names that reports must show, such as a workload's, even if a secret is the same."""
    _public_names.update(names)


def is_public(name: str) -> bool:
    return name in _public_names


def split_login(url: str) -> tuple[str, tuple[str, str] | None]:
    """The URL as it may be shown, and the user and password that it held."""
    parts = urlsplit(url)
    if parts.username is None:
        return url, None
    user, password = unquote(parts.username), unquote(parts.password or "")
    remember(parts.password or parts.username, password or user)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(), (user, password)
