"""How long a step of a pod's life took, and whether one run was slower than another."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

STEPS = (
    "PodScheduled",
    "Initialized",
    "PodReadyToStartContainers",
    "ContainersReady",
    "Ready",
    "Removed",
)
IMAGE_PULL = "ImagePull"
"""It is reported beside the steps, but never judged, since only a node's first pod pulls."""
FEWEST_PODS_TO_COMPARE = 10

_NOISE_SECONDS = 0.5
"""A kubelet looks at its containers once a second, so smaller shifts come and go by chance."""
_NOISE_SHARE = 0.25
_SHARE_OF_A_SLOW_TAIL = 0.15


@dataclass(frozen=True)
class Latency:
    step: str
    samples: dict[str, list[float]]
    """The seconds that each pod took, by node pool."""
    at_once: int
    """How many pods were under way at one time."""
    limit: float | None = None
    """What `--max` allows for the 95th percentile."""

    @property
    def seconds(self) -> list[float]:
        return [each for pool in self.samples.values() for each in pool]


def percentile(seconds: Sequence[float], percent: float) -> float:
    """Uses the nearest rank, so that the result is a time that some pod really took."""
    return sorted(seconds)[max(0, math.ceil(len(seconds) * percent / 100) - 1)]


def figures_of(seconds: Sequence[float]) -> dict[str, float]:
    percents = {"median": 50, "p95": 95, "p99": 99, "max": 100}
    return {name: percentile(seconds, percent) for name, percent in percents.items()}


def is_slower(before: Sequence[float], after: Sequence[float], at_once: int) -> bool:
    """Says whether most pods, or a tail of them, slowed down beyond the spread of both runs."""
    usual = _typical(before)
    noise = max(_NOISE_SECONDS, _NOISE_SHARE * usual) + 3 * math.hypot(
        *map(_error, (before, after))
    )
    if _typical(after) - usual > noise:
        return True
    # One hiccup delays all the pods that are under way, so a tail must have more than that.
    far_out = 2 * (percentile(before, 99) + _NOISE_SECONDS)
    stragglers = sum(seconds > far_out for seconds in after)
    return stragglers > at_once and stragglers >= _SHARE_OF_A_SLOW_TAIL * len(after)


def _typical(seconds: Sequence[float]) -> float:
    """Returns the mean of the middle half. A median would jump between two clusters of times."""
    quarter = len(seconds) // 4
    return fmean(sorted(seconds)[quarter : len(seconds) - quarter])


def _error(seconds: Sequence[float]) -> float:
    """Estimates the standard error of the typical time from the distance between the quartiles."""
    return (percentile(seconds, 75) - percentile(seconds, 25)) / math.sqrt(len(seconds))
