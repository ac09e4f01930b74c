"""Judges one recording: by the rules, and if it keeps those, against the fake."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from podproof.cluster.timeline.stalls import disruption_of, stall_of
from podproof.explore.comparison import compare
from podproof.explore.known_bugs import KnownBug, bug_behind
from podproof.explore.recording import Recording
from podproof.explore.rules import RULES
from podproof.explore.scenario import Scenario
from podproof.kube.pods import node_of
from podproof.verdict.results import NodeRecord

DIFFERS = "explore/differs/"
_FIRST_START_WITHIN = 8

Standing: TypeAlias = Literal["compared", "judged", "racy", "void", "unsupported"]
Cause: TypeAlias = tuple[bool, str]
"""Whether a rule is broken, and the id under which a report lists that."""


@dataclass(frozen=True)
class Suspicion:
    id: str
    """Of a rule, or of a kind of difference."""
    message: str
    bug: KnownBug | None = None

    @property
    def breaks_a_rule(self) -> bool:
        return self.id in RULES

    @property
    def is_of_every_release(self) -> bool:
        return bool(self.bug and self.bug.is_in_every_release)

    @property
    def title(self) -> str:
        """Names it for a reader, with what goes wrong."""
        words = self.bug.row.summary if self.bug else self.message.partition("\n")[0]
        return f"{self.cause[1]}: {words}"

    @property
    def cause(self) -> Cause:
        return self.breaks_a_rule, f"explore/bug/{self.bug.name}" if self.bug else self.id


@dataclass
class Trial:
    scenario: Scenario
    standing: Standing
    """`judged` is by the rules alone, since it broke one."""
    why: str = ""
    """It is void or unsupported."""
    recording: Recording | None = None
    node: NodeRecord | None = None
    tried: set[str] = field(default_factory=set)
    """The rules that applied."""
    suspicions: list[Suspicion] = field(default_factory=list)

    def showing(self, cause: Cause) -> Suspicion | None:
        return next((suspicion for suspicion in self.suspicions if suspicion.cause == cause), None)

    @property
    def leads(self) -> list[Suspicion]:
        """One fault sets off many checks, so only the first counts, apart from known bugs."""
        first: dict[object, Suspicion] = {}
        for suspicion in self.suspicions:
            first.setdefault(suspicion.bug, suspicion)
        is_explained = any(s.bug and not s.is_of_every_release for s in self.suspicions[:1])
        return [s for s in first.values() if s.bug or not is_explained]


def judge(recording: Recording, compares: bool = True) -> Trial:
    if why := why_void(recording):
        return Trial(recording.scenario, "void", why, recording)
    trial = by_the_rules(recording)
    if compares and all(suspicion.is_of_every_release for suspicion in trial.suspicions):
        differences = differences_in(recording)
        trial.standing = "racy" if differences is None else "compared"
        trial.suspicions += differences or ()
    return trial


def differences_in(recording: Recording) -> list[Suspicion] | None:
    """None if it is too racy to compare."""
    if (differences := compare(recording)) is None:
        return None
    return [
        Suspicion(DIFFERS + key.kind, words, bug_behind(key.kind, recording, key.subject))
        for key, words in differences.items()
    ]


def by_the_rules(recording: Recording) -> Trial:
    trial = Trial(recording.scenario, "judged", recording=recording)
    for rule in RULES.values():
        for check in rule.checks(recording):
            trial.tried.add(rule.id)
            if not check.holds:
                bug = bug_behind(rule.id, recording, check.container)
                trial.suspicions.append(Suspicion(rule.id, check.otherwise, bug))
    return trial


def why_void(recording: Recording) -> str:
    if not recording.history or not node_of(recording.last):
        return "the pod was never scheduled"
    evicts = any(act.step.action == "evict" for act in recording.acts)
    if disruption_of(recording.last, is_evicted_by_us=evicts):
        return "the pod was preempted, evicted or turned away by its surroundings"
    if recording.fullness >= 1:
        return "the pod's notes outgrew its termination messages"
    if any(container.obstacle for container in recording.scenario.containers):
        return ""
    bound = next(recording.time_of(v.seen_at) for v in recording.history if node_of(v.pod))
    is_stuck = any(stall_of(a.pod, recording.events) for a in recording.acts if not a.was_cued)
    began = min((run.start.at for run in recording.every_run()), default=bound)
    if (
        is_stuck and not recording.notes
    ) or began - bound > _FIRST_START_WITHIN * recording.patience:
        return "the node was slow to start the pod; lower -n, or raise --timeout-scale"
    return ""
