"""The order in which a real cluster gets through the cases soonest."""

from itertools import chain

import pytest

from podproof.backends.real.kind.turns import fits_between_restarts
from podproof.cases import check_of
from podproof.features import UPHEAVALS, Feature

_GOLDEN_RATIO = 0.618033988749895
"""The fractions of its multiples spread evenly, however many of them are taken."""


def in_running_order(items: list[pytest.Item], workers: int, backend: str) -> list[pytest.Item]:
    """Puts the cases that need the cluster to themselves last, and those of one upheaval together.

    While the node recovers from a restart, its cases mostly wait, so brief ones are kept for then.
    """
    alone = {kind: [item for item in items if kind in _needs(item)] for kind in UPHEAVALS}
    kubelet, runtime = alone.pop(Feature.KUBELET_RESTART), alone.pop(Feature.RUNTIME_RESTART)
    has_restarts = backend == "kind" and bool(kubelet or runtime)
    brief = _mixed(list(filter(_fits_between_restarts, items)), 0) if has_restarts else []
    last = dict.fromkeys(chain(kubelet, brief[::2], runtime, brief[1::2], *alone.values()))
    return [*_mixed([item for item in items if item not in last], workers), *last]


def _mixed(items: list[pytest.Item], workers: int) -> list[pytest.Item]:
    """A long case mostly sleeps and a short one mostly computes, so a mix keeps the machine busy.

    Each case starts early enough to end with the others.
    """
    shared = sorted(items, key=_seconds, reverse=True)
    # xdist first hands each worker two neighbours, so the second of each pair is a quick one.
    pairs = min(workers, len(shared) // 2)
    mixed, quick = shared[: len(shared) - pairs], shared[::-1][:pairs]
    duration = sum(map(_seconds, shared)) / (workers or 1)

    def start(rank: int) -> float:
        return rank * _GOLDEN_RATIO % 1 * max(0, duration - 2 * _seconds(shared[rank]))

    mixed = [mixed[rank] for rank in sorted(range(len(mixed)), key=start)]
    first = [item for pair in zip(mixed, quick, strict=False) for item in pair]
    return [*first, *mixed[pairs:]]


def _seconds(item: pytest.Item) -> float:
    check = check_of(item)
    return check.case.seconds if check else 0


def _fits_between_restarts(item: pytest.Item) -> bool:
    check = check_of(item)
    return bool(check and fits_between_restarts(check.case))


def _needs(item: pytest.Item) -> tuple[Feature, ...]:
    check = check_of(item)
    return check.case.needs if check else ()
