"""The heartbeat by which another machine can tell a live run from a dead one."""

import time
from collections.abc import Iterable

from podproof.cluster import labels
from podproof.kube.objects import Object, dig
from podproof.kube.times import SECOND, parse_timestamp

HEARTBEAT_SECONDS = 20
DEAD_AFTER_SECONDS = 15 * HEARTBEAT_SECONDS


def signs_of_life() -> dict[str, str]:
    """As annotations."""
    return {labels.HEARTBEAT: str(int(time.time()))}


def seconds_silent(objects: Iterable[Object]) -> float:
    return time.time() - max(map(_last_sign_of_life, objects))


def is_dead(objects: Iterable[Object]) -> bool:
    return seconds_silent(objects) >= DEAD_AFTER_SECONDS


def _last_sign_of_life(obj: Object) -> float:
    beat = dig(obj, "metadata", "annotations", labels.HEARTBEAT, default="")
    created = parse_timestamp(obj["metadata"]["creationTimestamp"]) / SECOND
    return float(beat) if beat.isdecimal() else created
