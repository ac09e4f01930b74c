"""One line of the table, and the stopwatch behind it."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from statistics import mean, median
from typing import TypeVar

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Row:
    """One measurement. `shown_as` is the format of the figure, such as `{:.1f}×`."""

    work: str
    target: str
    figure: float
    shown_as: str
    met: bool
    detail: str = ""


def summary_of(turns: Sequence[Row]) -> tuple[str, bool]:
    """Returns the table's line for the median of the turns, and whether that meets its target."""
    ordered = sorted(turns, key=lambda row: row.figure)
    row = ordered[len(ordered) // 2]
    least, middle, most = (row.shown_as.format(r.figure) for r in (ordered[0], row, ordered[-1]))
    measured = f"{middle} ({row.detail})" if row.detail else middle
    cells = row.work, row.target, measured, f"{least} to {most}", "yes" if row.met else "NO"
    return f"| {' | '.join(cells)} |", row.met


def seconds_for(work: Callable[[], object], times: int = 1) -> float:
    """The mean wall time of one call."""
    began = time.perf_counter()
    for _ in range(times):
        work()
    return (time.perf_counter() - began) / times


def best_of_turns(turns: int, times: int, *works: Callable[[], object]) -> list[float]:
    """Takes turns, so that whatever else the machine is doing slows each of them alike."""
    rounds = [[seconds_for(work, times) for work in works] for _ in range(turns)]
    return [min(column) for column in zip(*rounds, strict=True)]


def typical_ratio(turns: int, one: Callable[[], float], other: Callable[[], float]) -> float:
    """The median over turns, each of which measures one, the other twice, and the one again."""

    def turn() -> float:
        first, second, third, fourth = one(), other(), other(), one()
        return (first + fourth) / (second + third)

    return median(turn() for _ in range(turns))


def on_one_core(
    warm_up: Callable[[], object], long: Callable[[], _Result], short: Callable[[], float]
) -> tuple[_Result, float]:
    """The result of `long`, and the mean of `short`, which is repeated beside it until it ends.

    A shared machine's speed can halve from one second to the next. Two new processes on one core
    meet the same speed, so each must count its own CPU time.
    """
    spawn = get_context("spawn")
    with (
        ProcessPoolExecutor(1, spawn, _keep_to_one_core) as one,
        ProcessPoolExecutor(1, spawn, _keep_to_one_core) as other,
    ):
        for warming in (one.submit(warm_up), other.submit(warm_up)):
            warming.result()
        running, shorts = one.submit(long), [other.submit(short).result()]
        while not running.done():
            shorts.append(other.submit(short).result())
        return running.result(), mean(shorts)


def _keep_to_one_core() -> None:
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def in_ms(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms"
