"""Takes running workloads through a start, a rolling restart and a stop."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from podproof import conditions
from podproof.backends.backend import Say
from podproof.check import rolling, rules, starting, stopping
from podproof.check.application import title_of
from podproof.check.rules import Answer, held, untried
from podproof.check.workload import LONGEST_ALLOWANCE, History, Workload, is_serving, rules_for
from podproof.cluster import Cluster, driver_of, observer_of
from podproof.errors import Inconclusive
from podproof.kube.objects import Object, condition, dig, name_of, uid_of
from podproof.kube.pods import all_containers, container_statuses, has_stopped, phase_of
from podproof.verdict.results import Outcome
from podproof.verdict.rule import Rule

Record: TypeAlias = Callable[[Workload, Rule, Answer, Sequence[History]], None]
"""Takes an answer, with the pods that show it."""

_SECONDS_TO_SETTLE = 10
_SECONDS_FOR_A_NEW_POD = 3
"""It can be Ready before its program has begun to handle signals."""
_SECONDS_BETWEEN_REMINDERS = 30


class Examination:
    def __init__(self, cluster: Cluster, wait: int, record: Record, say: Say) -> None:
        self._cluster, self._wait, self._record, self._say = cluster, wait, record, say

    def run(self, workloads: Sequence[Workload]) -> None:
        """One restart at a time, and the stops last, since workloads may depend on each other."""
        healthy = self._start(workloads)
        for workload in healthy:
            if rules.ROLLS in rules_for(workload.manifest):
                self._restart(workload)
        self._stop(healthy)

    def _start(self, workloads: Sequence[Workload]) -> list[Workload]:
        """Returns those that serve."""
        self._await("start", {w: w.seconds_to_start for w in workloads}, self._has_started)
        if serving := [w for w in workloads if not w.is_job and any(map(_serves, self._pods(w)))]:
            proof = max(workload.seconds_to_prove_alive for workload in serving)
            self._say(f"watching for restarts for {_SECONDS_TO_SETTLE + proof} s")
            self._cluster.sleep(_SECONDS_TO_SETTLE + proof)
        return [workload for workload in workloads if self._judge_start(workload)]

    def _judge_start(self, workload: Workload) -> bool:
        self._refresh(workload)
        pods, events = self._pods(workload), self._cluster.events()
        first, *others = rules_for(workload.manifest)
        judge = starting.completion if workload.is_job else starting.readiness
        answer = judge(workload, pods, events)
        self._record(workload, first, answer, pods)
        crash = starting.restarts(pods, events)
        if crash or answer.outcome is Outcome.PASSED:
            self._record(workload, others.pop(0), crash or held(_none_did(workload)), pods)
        if answer.outcome is not Outcome.PASSED:
            cause = (
                f"{title_of(workload.manifest)} did not {'finish' if workload.is_job else 'start'}"
            )
            for rule in others:
                is_untried = answer.outcome is Outcome.UNSUPPORTED
                self._record(workload, rule, answer if is_untried else untried(cause), ())
        elif workload.is_job and others:
            done = (h for h in pods if phase_of(h[-1].pod) == "Succeeded")
            self._judge_stop(workload, next(done, None))
        return answer.outcome is Outcome.PASSED and not workload.is_job

    def _restart(self, workload: Workload) -> None:
        if why := rolling.why_it_does_not_roll(workload):
            self._record(workload, rules.ROLLS, untried(why), ())
            return
        allowance = workload.seconds_to_start + workload.latest["spec"].get("minReadySeconds", 0)
        self._await("be Ready again", {workload: allowance}, self._has_started, quietly=True)
        since, stamp = driver_of(self._cluster).now(), self._cluster.now().isoformat()
        template = {"metadata": {"annotations": {rolling.RESTARTED_AT: stamp}}}
        self._cluster.patch(workload.latest, {"spec": {"template": template}})
        late = self._await(
            "restart", {workload: allowance + self._grace(workload)}, self._has_rolled
        )
        self._cluster.sleep(_SECONDS_FOR_A_NEW_POD * self._cluster.timeout_scale)
        pods = self._pods(workload)
        answer = rolling.availability(workload, rolling.fewest_ready(pods, since))
        if late:
            cause = starting.why_not_ready(workload, pods, self._cluster.events())
            answer = replace(cause, words=f"the restart does not end: {cause.words}")
        self._record(workload, rules.ROLLS, answer, pods)

    def _stop(self, workloads: Sequence[Workload]) -> None:
        chosen = {w: next(filter(_serves, self._pods(w)), None) for w in workloads}
        victims = {workload: history[-1].pod for workload, history in chosen.items() if history}
        for pod in victims.values():
            self._cluster.delete(pod)

        def history_of(workload: Workload) -> History:
            pod = victims[workload]
            return observer_of(self._cluster).journal.history(name_of(pod), uid_of(pod))

        def is_over(workload: Workload) -> bool:
            last = history_of(workload)[-1]
            return last.removed or has_stopped(last.pod)

        self._await("stop", {workload: self._grace(workload) for workload in victims}, is_over)
        for workload in workloads:
            self._judge_stop(workload, history_of(workload) if workload in victims else None)

    def _judge_stop(self, workload: Workload, history: History | None) -> None:
        for rule in filter(
            (rules.STOPS, rules.SIDECARS).__contains__, rules_for(workload.manifest)
        ):
            if not history:
                answer = rules.unknown("no sound pod was left to watch", "see the other findings")
            elif rule is rules.STOPS:
                answer = stopping.on_sigterm(history, workload.grace, self._cluster.events())
            elif not workload.grace:
                answer = untried("its grace period is 0 s")
            else:
                answer = stopping.sidecars_outlive(history)
            self._record(workload, rule, answer, [history] if history else ())

    def _await(
        self,
        what: str,
        allowances: Mapping[Workload, int],
        is_done: Callable[[Workload], bool],
        *,
        quietly: bool = False,
    ) -> list[Workload]:
        """Returns those that went for longer than the wait and their allowance with no progress."""
        pending, late = dict.fromkeys(allowances, (-1, 0.0)), []
        reminded = self._seconds() if quietly else 0.0
        while True:
            for workload, (best, since) in list(pending.items()):
                if (progress := self._progress(workload)) > best:
                    since = self._seconds()
                    pending[workload] = progress, since
                limit = self._wait * self._cluster.timeout_scale + allowances[workload]
                if is_done(workload):
                    del pending[workload]
                elif self._seconds() - since > limit:
                    del pending[workload]
                    late.append(workload)
            if not pending:
                return late
            if self._seconds() - reminded >= _SECONDS_BETWEEN_REMINDERS:
                reminded = self._seconds()
                self._say(
                    f"waiting for {', '.join(title_of(w.manifest) for w in pending)} to {what}"
                )
            self._cluster.sleep(1)

    def _progress(self, workload: Workload) -> int:
        """Bounded, so that pods which are replaced for ever do not prolong a wait for ever."""
        pods = self._pods(workload)
        if not workload.is_job:
            return min(sum(any(map(is_serving, history)) for history in pods), 2 * workload.wanted)
        statuses = [s for h in pods for s in container_statuses(h[-1].pod).values()]
        ended = sum(dig(status, "state", "terminated", "exitCode") == 0 for status in statuses)
        return min(
            ended, workload.latest["spec"].get("completions", 1) * len(all_containers(workload.pod))
        )

    def _has_started(self, workload: Workload) -> bool:
        obj, pods = self._refresh(workload), self._pods(workload)
        if workload.is_job:
            return conditions.finished(obj) or bool(condition(obj, "FailureTarget"))
        if obj["kind"] == "Pod" and any(has_stopped(history[-1].pod) for history in pods):
            return True
        is_counted = obj["kind"] != "DaemonSet" or dig(obj, "status", "observedGeneration")
        return bool(is_counted) and sum(map(_serves, pods)) >= workload.wanted

    def _has_rolled(self, workload: Workload) -> bool:
        return conditions.rolled_out(self._refresh(workload))

    def _refresh(self, workload: Workload) -> Object:
        if not (obj := self._cluster.get(workload.latest)):
            raise Inconclusive(f"something removed {title_of(workload.latest)} meanwhile")
        workload.latest = obj
        return obj

    def _pods(self, workload: Workload) -> list[History]:
        histories = observer_of(self._cluster).journal.histories()
        return [history for history in histories if workload.owns(history[-1].pod)]

    def _grace(self, workload: Workload) -> int:
        """A grace period of hours is not waited out."""
        return min(workload.grace, 3 * self._wait)

    def _seconds(self) -> float:
        return self._cluster.now().timestamp()


def _none_did(workload: Workload) -> str:
    is_cut_short = workload.seconds_to_prove_alive == LONGEST_ALLOWANCE and not workload.is_job
    return "none did" + "; its liveness probe is too slow to have been waited for" * is_cut_short


def _serves(history: History) -> bool:
    return is_serving(history[-1])
