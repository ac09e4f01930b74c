"""What a run asks of the place where its tests happen."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol

from podproof.cases import Case
from podproof.cluster import Cluster
from podproof.features import Feature

Say = Callable[[str], None]
"""Shows the user a line of progress."""


class Backend(Protocol):
    """Each process of a run builds its own from the run's id. Only the first starts and stops it.

    Any method may raise SetupError.
    """

    def check(self) -> None:
        """Find at once whatever would keep `start` from working."""

    def start(self, say: Say, *, for_cases: bool) -> None:
        """`for_cases` adds the checks that only podproof's own suites need to pass."""

    def stop(self, say: Say) -> None:
        """Remove all that the run made, however far `start` got."""

    def versions(self) -> dict[str, str]:
        """Of the `server` and the container `runtime`."""

    def why_unsupported(self, feature: Feature) -> str | None: ...

    def cluster(self, case: Case | None) -> AbstractContextManager[Cluster]:
        """A cluster for one test: a suite's case, or a user's own."""
