"""Tries scenarios on a run's backend. What its surroundings spoil is void or unsupported."""

import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cache
from itertools import count

import pytest

from podproof.backends.backend import Backend
from podproof.backends.fake import FakeBackend
from podproof.cases import Case
from podproof.errors import Inconclusive
from podproof.explore.judging import Trial, judge
from podproof.explore.model import PLAYS
from podproof.explore.playing import SCENARIOS, Stage
from podproof.explore.recording import Recording
from podproof.explore.scenario import Scenario
from podproof.kube.errors import ApiError
from podproof.kube.pods import node_of
from podproof.settings import Options
from podproof.verdict import releases
from podproof.verdict.blame import blame_for
from podproof.verdict.results import Outcome

_SECONDS_BETWEEN_PODS = 0.6
"""A node that gets many pods at once starts them all late."""


class Venue:
    def __init__(self, backend: Backend, options: Options, held: ExitStack) -> None:
        """On a real cluster all plays share one namespace, which `held` keeps."""
        self._backend, self._options = backend, options
        self._door = threading.Lock()
        self._seeds = count(1000 * (options.seed or 0) + PLAYS)
        self._shared = None if options.backend == "fake" else held.enter_context(_stage_on(backend))
        self._node = cache(lambda stage, name: releases.node_record(stage.cluster, name))

    def attempt(self, scenario: Scenario, compares: bool = True) -> Trial:
        case = Case(id=SCENARIOS.id, rule="", needs=tuple(sorted(scenario.needs)))
        for feature in case.needs:
            if feature in self._options.absent_feature:
                return Trial(scenario, "unsupported", f"{feature} was declared absent")
            if why := self._backend.why_unsupported(feature):
                return Trial(scenario, "unsupported", why)
        try:
            recording = self._play(scenario)
        except (pytest.skip.Exception, ApiError, Inconclusive) as error:
            blame = blame_for(error, self._backend)
            if blame.outcome is Outcome.UNSUPPORTED:
                return Trial(scenario, "unsupported", _in_general(blame.reason))
            return Trial(scenario, "void", _in_general(f"a request failed: {error}"))
        nodes = [recording.node] if recording.node else []
        if why := releases.why_it_does_not_apply(case, nodes, self._backend.versions()):
            return Trial(scenario, "unsupported", why)
        trial = judge(recording, compares)
        trial.node = recording.node
        return trial

    def dismiss(self) -> None:
        """Has the plays under way give up."""
        if self._shared:
            self._shared.is_closing.set()

    def _play(self, scenario: Scenario) -> Recording:
        if not self._shared:
            with _stage_on(FakeBackend(replace(self._options, seed=next(self._seeds)))) as stage:
                return stage.play(scenario)
        with self._door:
            self._shared.is_closing.wait(_SECONDS_BETWEEN_PODS)
        recording = self._shared.play(scenario)
        if recording.history and (node := node_of(recording.last)):
            recording.node = self._node(self._shared, node)
        return recording


@contextmanager
def _stage_on(backend: Backend) -> Iterator[Stage]:
    with backend.cluster(SCENARIOS) as cluster, closing(Stage(cluster)) as stage:
        yield stage


def _in_general(reason: str) -> str:
    """Without the pod's name, so that equal reasons are counted together."""
    return re.sub(r"explore-\w{4}-\d+", "explore", reason)
