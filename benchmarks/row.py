"""One line of the table, and the stopwatch behind it."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Row:
    work: str
    target: str
    measured: str
    met: bool

    def __str__(self) -> str:
        return f"| {self.work} | {self.target} | {self.measured} | {'yes' if self.met else 'NO'} |"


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


def in_ms(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms"
