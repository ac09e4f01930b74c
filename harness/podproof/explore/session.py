"""One run of `podproof explore`: its backend's life around the search, and its report."""

import secrets
import time
from contextlib import ExitStack

from podproof.backends.backend import Findings, Say
from podproof.errors import Inconclusive, SetupError
from podproof.explore import results
from podproof.explore.playing import SCENARIOS
from podproof.explore.pursuit import Finding
from podproof.explore.search import Search
from podproof.explore.venue import Venue
from podproof.kube.times import timestamp
from podproof.reporting.known_failures import KnownFailure, reason_for
from podproof.reporting.results import Report, Result
from podproof.runner.releases import untried_pools, versions_that_ran
from podproof.runner.run import backend_for
from podproof.runner.signals import Interrupts
from podproof.settings import Options


class Session:
    def __init__(self, options: Options, seed: int, count: int, at_once: int, say: Say) -> None:
        self.findings: dict[str, Finding] = {}
        self._options, self._seed, self._count, self._say = options, seed, count, say
        self._backend = backend_for(options, secrets.token_hex(4))
        self._search = Search(at_once, say)
        self._problems: list[str] = []
        self._has_started = False

    def run(self, known: list[KnownFailure]) -> Report:
        started, began = timestamp(time.time_ns()), time.monotonic()
        interrupts = Interrupts()
        try:
            self._explore(interrupts)
        except KeyboardInterrupt:
            interrupts.disarm()
        except (SetupError, Inconclusive) as error:
            self._problems.append(str(error))
        finally:
            interrupts.restore()
        if interrupts.received:
            self._problems.insert(0, "the run was interrupted")
        report = self._report(known)
        report.started, report.seconds = started, round(time.monotonic() - began, 3)
        return report

    def _explore(self, interrupts: Interrupts) -> None:
        with ExitStack() as held:
            try:
                interrupts.arm()
                self._backend.check()
                held.callback(self._stop)
                self._backend.start(self._say, for_cases=True)
                self._has_started = True
                venue = Venue(self._backend, self._options, held)
                held.callback(self._search.close)
                held.callback(venue.dismiss)
                self._say(f"exploring {self._count} scenarios of seed {self._seed}")
                self._search.run(venue.attempt, self._seed, self._count)
            finally:
                interrupts.disarm()

    def _stop(self) -> None:
        try:
            self._backend.stop(self._say)
        except SetupError as error:
            self._say(f"the clean-up failed: {error}")
            self._problems.append("the clean-up failed; finish it with `podproof clean`")

    def _report(self, known: list[KnownFailure]) -> Report:
        options, trials = self._options, self._search.trials
        self.findings = results.named(self._search.findings)
        versions = self._backend.versions() if self._has_started else {}

        def known_reason(result: Result) -> str:
            ran = versions_that_ran(SCENARIOS, result.nodes, versions["server"])
            return reason_for(known, result.id, *ran)

        cases = list(results.results_of(trials, self.findings, options, known_reason))
        counts = results.exploration_of(trials, self._count)
        if not self._problems and (why := results.why_too_few(counts, strict=options.strict)):
            self._problems.append(why)
        found = self._backend.findings if self._has_started else Findings()
        return Report(
            cases,
            backend=options.backend,
            versions=versions,
            seed=self._seed,
            problems=self._problems,
            context=found.context,
            strict=options.strict,
            timeout_scale=found.timeout_scale,
            node_selector=options.node_labels,
            untried=untried_pools(found, cases),
            exploration=counts,
        )
