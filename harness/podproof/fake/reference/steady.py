"""What one sync of an owner leaves for the next, so that a step costs little for each idle pod."""

from collections.abc import Hashable, Iterable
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
        present = {id(pod): pod for pod in candidates}
        for gone in self.pods.keys() - (present.keys() if basis == self._basis else set()):
            del self.pods[gone], self.facts[gone]
        self._basis = basis
        return [pod for identity, pod in present.items() if identity not in self.pods]

    def keep(self, pod: Object, fact: _Fact) -> None:
        if controller_of(pod):  # Otherwise its adoption has just made a new version.
            self.pods[id(pod)], self.facts[id(pod)] = pod, fact
