"""A backend's life around a command that runs no pytest, and the report's account of it."""

import secrets
import time
from collections.abc import Callable
from contextlib import ExitStack

from podproof.backends.backend import Findings, Say, problems_in_stopping
from podproof.errors import Inconclusive, SetupError
from podproof.kube.times import timestamp
from podproof.reporting.results import Report, Result
from podproof.runner.releases import untried_pools
from podproof.runner.run import backend_for
from podproof.runner.signals import Interrupts
from podproof.settings import Options


class Session:
    def __init__(self, options: Options, say: Say) -> None:
        self.backend = backend_for(options, secrets.token_hex(4))
        self.problems: list[str] = []
        self._options, self._say = options, say
        self._started, self._began = timestamp(time.time_ns()), time.monotonic()
        self._has_started = False

    def run(self, work: Callable[[ExitStack], None], *, for_cases: bool) -> None:
        """What `work` puts on the stack is closed with no interrupt, before the backend stops."""
        interrupts = Interrupts()
        try:
            with ExitStack() as held:
                try:
                    interrupts.arm()
                    self.backend.check()
                    held.callback(self._stop)
                    self.backend.start(self._say, for_cases=for_cases)
                    self._has_started = True
                    work(held)
                finally:
                    interrupts.disarm()
        except KeyboardInterrupt:
            interrupts.disarm()
        except (SetupError, Inconclusive) as error:
            self.problems.append(str(error))
        finally:
            interrupts.restore()
        if interrupts.received:
            self.problems.insert(0, "the run was interrupted")

    def versions(self) -> dict[str, str]:
        return self.backend.versions() if self._has_started else {}

    def report(self, cases: list[Result]) -> Report:
        found = self.backend.findings if self._has_started else Findings()
        return Report(
            cases,
            backend=self._options.backend,
            versions=self.versions(),
            seed=self._options.seed,
            started=self._started,
            seconds=round(time.monotonic() - self._began, 3),
            problems=self.problems,
            context=found.context,
            strict=self._options.strict,
            timeout_scale=found.timeout_scale,
            node_selector=self._options.node_labels,
            untried=untried_pools(found, cases),
        )

    def _stop(self) -> None:
        self.problems += problems_in_stopping(self.backend, self._say)
