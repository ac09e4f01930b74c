"""One run of `podproof explore`: the search on a backend, and its report."""

from contextlib import ExitStack
from dataclasses import replace

from podproof.backends.backend import Say
from podproof.explore import results
from podproof.explore.playing import SCENARIOS
from podproof.explore.pursuit import Finding
from podproof.explore.search import Search
from podproof.explore.venue import Venue
from podproof.settings import Options
from podproof.verdict import session
from podproof.verdict.known_failures import KnownFailure, reason_for
from podproof.verdict.releases import versions_that_ran
from podproof.verdict.results import Report, Result


class Session:
    def __init__(self, options: Options, seed: int, count: int, at_once: int, say: Say) -> None:
        self.findings: dict[str, Finding] = {}
        self._options, self._seed, self._count, self._say = options, seed, count, say
        self._life = session.Session(options, say)
        self._search = Search(at_once, say)

    def run(self, known: list[KnownFailure]) -> Report:
        self._life.run(self._explore, for_cases=True)
        options, trials = self._options, self._search.trials
        self.findings = results.named(self._search.findings)

        def known_reason(result: Result) -> str:
            ran = versions_that_ran(SCENARIOS, result.nodes, self._life.versions()["server"])
            return reason_for(known, result.id, *ran)

        cases = list(results.results_of(trials, self.findings, options, known_reason))
        counts = results.exploration_of(trials, self._count)
        if not self._life.problems and (why := results.why_too_few(counts, strict=options.strict)):
            self._life.problems.append(why)
        return replace(self._life.report(cases), seed=self._seed, exploration=counts)

    def _explore(self, held: ExitStack) -> None:
        venue = Venue(self._life.backend, self._options, held)
        held.callback(self._search.close)
        held.callback(venue.dismiss)
        self._say(f"exploring {self._count} scenarios of seed {self._seed}")
        self._search.run(venue.attempt, self._seed, self._count)
