"""What changed between two reports, in outcomes and in what their pods did.

A case ends when it has seen enough, so the state in which it leaves a pod can be chance. Pods are
therefore compared only where both runs saw them come to rest in the same way, and two moments
count as reordered only if they were clearly apart in both.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import permutations

from podproof.cluster.timeline.record import PodRecord
from podproof.kube.pods import FINAL_PHASES
from podproof.verdict.exit_status import CONFORMS, DOES_NOT_CONFORM, NO_VERDICT
from podproof.verdict.results import BROKE, HELD, RAN, Outcome, Report, Result

_CLEARLY_APART_SECONDS = 2
_ORDERED = (" started", " SIGTERM", " exited")


@dataclass(frozen=True)
class Change:
    before: Result | None
    """None if the first run lacks the case."""
    after: Result
    observations: list[str]

    @property
    def is_regression(self) -> bool:
        """It fails, and the first run did not find it wanting."""
        was_wanting = self.before is not None and self.before.outcome in RAN - HELD
        return self.after.outcome in BROKE and not was_wanting


@dataclass
class Comparison:
    compared: int = 0
    only_before: int = 0
    only_after: int = 0
    changes: list[Change] = field(default_factory=list)
    lost: list[tuple[Result, Result | None]] = field(default_factory=list)
    """Cases that passed in the first run, each with how the second left it untried or absent."""
    after_finished: bool = True

    @property
    def exit_status(self) -> int:
        if any(change.is_regression for change in self.changes):
            return DOES_NOT_CONFORM
        return CONFORMS if self.compared and self.after_finished and not self.lost else NO_VERDICT


def compare(before: Report, after: Report) -> Comparison:
    old, new = ({(c.id, c.level): c for c in report.cases} for report in (before, after))
    comparison = Comparison(0, len(old.keys() - new.keys()), len(new.keys() - old.keys()))
    cut_short = any(case.outcome in (Outcome.ERROR, Outcome.NOT_RUN) for case in after.cases)
    comparison.after_finished = not (cut_short or after.problems)
    for key in sorted(old.keys() | new.keys()):
        a, b = old.get(key), new.get(key)
        if a and a.outcome in HELD and not (b and b.outcome in RAN):
            # Only a run on the fake has the reference level.
            if a.level == "cluster" or after.backend == "fake":
                comparison.lost.append((a, b))
        elif a and b:
            both_ran = {a.outcome, b.outcome} <= RAN
            comparison.compared += both_ran
            observations = list(_observations(a, b)) if both_ran else []
            if a.outcome != b.outcome or observations:
                comparison.changes.append(Change(a, b, observations))
        elif b and b.outcome in RAN - HELD:
            comparison.changes.append(Change(None, b, []))
    comparison.changes.sort(key=lambda change: not change.is_regression)
    return comparison


def _observations(before: Result, after: Result) -> Iterator[str]:
    # Where the outcome changed, any difference may be the explanation.
    anywhere = (before.outcome in HELD) != (after.outcome in HELD)
    old, new = _by_role(before, anywhere), _by_role(after, anywhere)
    for role in sorted(old.keys() & new.keys()):
        was, now = _facts(old[role]), _facts(new[role])
        for fact in sorted(was.keys() | now.keys()):
            if was[fact] != now[fact]:
                yield f"pod {role[0]}: {fact}: {_either(was[fact])} -> {_either(now[fact])}"
        if len(old[role]) == len(new[role]) == 1:
            order = _clear_order(new[role][0])
            for first, second in sorted(_clear_order(old[role][0])):
                if (second, first) in order:
                    yield f"pod {role[0]}: order: {first}, {second} -> {second}, {first}"


def _by_role(result: Result, anywhere: bool) -> dict[tuple[str, str], list[PodRecord]]:
    """By the part of the name that was not generated, and by how the pod came to rest."""
    roles = defaultdict(list)
    for pod in result.pods:
        if rest := "any" if anywhere else _rest(pod):
            roles[f"{pod.generate_name}*" if pod.generate_name else pod.name, rest].append(pod)
    return roles


def _rest(pod: PodRecord) -> str | None:
    if pod.phase in FINAL_PHASES:
        # A kubelet can publish the final phase ahead of the containers' last statuses.
        began = {m.name.partition(" ")[0] for m in pod.timeline if m.name.endswith(" started")}
        pending = [c for c in pod.containers if c.name in began and c.exit_code is None]
        return None if pending else "finished"
    undisturbed = pod.grace is None and not any(c.restarts for c in pod.containers)
    return "ready" if undisturbed and pod.conditions.get("Ready") == "True" else None


def _facts(pods: list[PodRecord]) -> defaultdict[str, set[str]]:
    facts = defaultdict(set)
    for pod in pods:
        facts["phase"].add(f"{pod.phase} ({pod.reason})" if pod.reason else pod.phase)
        for kind, status in pod.conditions.items():
            # Whether a finished pod's last status still has its sandbox is a race in the kubelet.
            by_chance = kind == "PodReadyToStartContainers" and pod.phase in FINAL_PHASES
            facts[f"condition {kind}"].add("present" if by_chance else status)
        for container in pod.containers:
            if container.exit_code is not None:
                facts[f"exit code of {container.name}"].add(str(container.exit_code))
    return facts


def _clear_order(pod: PodRecord) -> set[tuple[str, str]]:
    stamps = {
        m.name: m.stamp for m in reversed(pod.timeline) if m.stamp and m.name.endswith(_ORDERED)
    }
    pairs = permutations(stamps, 2)
    return {(a, b) for a, b in pairs if stamps[b] - stamps[a] >= _CLEARLY_APART_SECONDS}


def _either(values: set[str]) -> str:
    return " or ".join(sorted(values)) or "none"
