"""The order in which a real cluster gets through the cases soonest."""

import pytest

from podproof.cases import check_of
from podproof.features import UPHEAVALS, Feature

_GOLDEN_RATIO = 0.618033988749895
"""The fractions of its multiples spread evenly, however many of them are taken."""


def in_running_order(items: list[pytest.Item], workers: int) -> list[pytest.Item]:
    """Mixes long and short cases, and puts those that need the cluster to themselves last.

    A long case mostly sleeps and a short one mostly computes, so only a mix keeps the machine busy.
    Each case starts early enough to end with the others.
    """
    # The cases of one upheaval stay together, so that they can share it.
    alone = [item for feature in UPHEAVALS for item in items if feature in _needs(item)]
    shared = sorted((item for item in items if item not in alone), key=_seconds, reverse=True)
    # xdist first hands each worker two neighbours, so the second of each pair is a quick one.
    pairs = min(workers, len(shared) // 2)
    mixed, quick = shared[: len(shared) - pairs], shared[::-1][:pairs]
    duration = sum(map(_seconds, shared)) / (workers or 1)

    def start(rank: int) -> float:
        return rank * _GOLDEN_RATIO % 1 * max(0, duration - 2 * _seconds(shared[rank]))

    mixed = [mixed[rank] for rank in sorted(range(len(mixed)), key=start)]
    first = [item for pair in zip(mixed, quick, strict=False) for item in pair]
    return [*first, *mixed[pairs:], *alone]


def _seconds(item: pytest.Item) -> float:
    check = check_of(item)
    return check.case.seconds if check else 0


def _needs(item: pytest.Item) -> tuple[Feature, ...]:
    check = check_of(item)
    return check.case.needs if check else ()
