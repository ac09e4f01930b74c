"""What one sync of an owner leaves for the next, so that a step costs little for each idle pod."""

from collections.abc import Hashable, Iterable
from itertools import filterfalse
from typing import Generic, TypeVar

from podproof.kube.objects import Object, controller_of

_Fact = TypeVar("_Fact")


class Steady(Generic[_Fact]):
    """Pods that were the owner's and needed nothing, each with what a sync must know of it.

    A stored object never changes, so one that is met again is known by its identity.
    """

    def __init__(self) -> None:
        self.pods: dict[int, Object] = {}
        self.facts: dict[int, _Fact] = {}
        self._basis: Hashable = None

    def sift(self, candidates: Iterable[Object], basis: Hashable) -> list[Object]:
        """Those that need a look. All do once `basis`, what counts of the owner, changes."""
        listed = list(candidates)
        present = dict(zip(map(id, listed), listed, strict=True))
        kept = present if basis == self._basis else {}
        for gone in list(filterfalse(kept.__contains__, self.pods)):
            del self.pods[gone], self.facts[gone]
        self._basis = basis
        return [present[identity] for identity in filterfalse(self.pods.__contains__, present)]

    def keep(self, pod: Object, fact: _Fact) -> None:
        if controller_of(pod):  # Otherwise its adoption has just made a new version.
            self.pods[id(pod)], self.facts[id(pod)] = pod, fact
