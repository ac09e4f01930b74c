"""An instant is integer nanoseconds since the epoch; a duration in an argument is seconds."""

from datetime import UTC, datetime
from functools import lru_cache

SECOND = 1_000_000_000


def nanoseconds(seconds: float) -> int:
    return round(seconds * SECOND)


def timestamp(instant: int) -> str:
    """RFC 3339, truncated to the second as the API does."""
    return _format_second(instant // SECOND)


@lru_cache(maxsize=1024)
def _format_second(second: int) -> str:
    return datetime.fromtimestamp(second, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@lru_cache(maxsize=1024)
def parse_timestamp(text: str) -> int:
    moment = datetime.fromisoformat(text)
    return int(moment.replace(microsecond=0).timestamp()) * SECOND + moment.microsecond * 1000
