"""What a run asks of the place where its tests happen."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Protocol

from podproof.cases import Case
from podproof.cluster import Cluster
from podproof.errors import SetupError
from podproof.features import Feature
from podproof.kube.objects import Object

Say = Callable[[str], None]
"""Shows the user a line of progress."""


@dataclass(frozen=True)
class Pool:
    """The nodes that have one kubelet version and one runtime."""

    kubelet: str
    runtime: str
    selector: str
    """A label, as KEY=VALUE, that only such nodes have."""


@dataclass
class Findings:
    """What a backend learns about its cluster as it starts."""

    server: str = ""
    emulated: str = ""
    """The earlier minor release that the server emulates, if there is one."""
    context: str = ""
    pools: list[Pool] | None = field(default_factory=list)
    """None if the user may not list nodes."""
    placement: Object = field(default_factory=dict)
    has_user_ranges: bool = False
    """Whether each namespace admits only its own range of user ids, as on OpenShift."""
    timeout_scale: float = 1
    gates: dict[str, bool] = field(default_factory=dict)
    """The feature gates that the API server reports. Empty if the user may not read them."""
    borrowed: list[str] = field(default_factory=list)
    """The existing namespaces in which the tests run. Empty if the run creates its own."""


class Backend(Protocol):
    """Each process of a run builds its own from the run's id. Only the first starts and stops it.

    Any method may raise SetupError.
    """

    @property
    def findings(self) -> Findings: ...

    def check(self) -> None:
        """Find at once whatever would keep `start` from working."""

    def start(self, say: Say, *, for_cases: bool, at_once: int = 1) -> None:
        """`for_cases` adds the checks that only podproof's own suites need to pass.

        `at_once` is the most clusters that the run's tests may hold at one time.
        """

    def stop(self, say: Say) -> None:
        """Remove all that the run made, however far `start` got."""

    def versions(self) -> dict[str, str]:
        """Returns those of the `server` binary and the `runtime`, and any that is `emulated`."""

    def why_unsupported(self, feature: Feature) -> str | None: ...

    def may_lack(self, verb: str, resource: str, group: str) -> bool:
        """Whether the run would have started without this right."""

    def goes_without(self, verb: str, resource: str, group: str) -> bool:
        """Whether the user chose to do without this right, by borrowing namespaces."""

    def turn(self, case: Case | None) -> AbstractContextManager[None]:
        """Held while a test runs, to keep restarts of the cluster's parts away from it."""

    def cluster(self, case: Case | None) -> AbstractContextManager[Cluster]:
        """A cluster for one test: a suite's case, or a user's own."""


def problems_in_stopping(backend: Backend, say: Say) -> list[str]:
    try:
        backend.stop(say)
    except SetupError as error:
        return [f"the clean-up failed; finish it with `podproof clean`\n{error}"]
    return []
