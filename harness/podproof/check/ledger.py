"""A result for each workload and rule, filled in with its evidence as the answers come."""

from collections.abc import Sequence
from dataclasses import replace

from podproof.check import rules
from podproof.check.application import Application, title_of
from podproof.check.examination import Record
from podproof.check.installing import Installer
from podproof.check.rules import Answer
from podproof.check.workload import History, Workload, is_serving, rules_for
from podproof.cluster import Cluster
from podproof.cluster.timeline.stalls import disruption_of
from podproof.kube.objects import Object, name_of, uid_of
from podproof.kube.pods import phase_of
from podproof.runner import evidence
from podproof.verdict import releases
from podproof.verdict.results import Outcome, Result
from podproof.verdict.rule import Rule

_MOST_PODS = 4


class Ledger:
    def __init__(self, application: Application) -> None:
        self.results: dict[str, Result] = {}
        for document in application.workloads:
            for rule in rules_for(document.object):
                self.enter(document.object, rule, Answer(Outcome.NOT_RUN, ""))
        for obj in application.of_unknown_kinds:
            self.enter(obj, rules.READY, rules.untried(f"podproof cannot check a {obj['kind']}"))

    def enter(self, manifest: Object, rule: Rule, answer: Answer) -> Result:
        name = f"check/{manifest['kind'].lower()}/{name_of(manifest)}/{rule.id}"
        result = self.results[name] = replace(rule, id=name).result(answer.outcome, answer.words)
        result.workload, result.fix = title_of(manifest), answer.fix
        return result

    def rule_out(self, manifest: Object, why: str) -> None:
        for rule in rules_for(manifest):
            self.enter(manifest, rule, rules.untried(why))

    def recorder(self, cluster: Cluster, installer: Installer) -> Record:
        def record(workload: Workload, rule: Rule, answer: Answer, pods: Sequence[History]) -> None:
            if answer.outcome is Outcome.FAILED:
                answer = _excused(answer, rule, workload, installer, pods) or answer
            _add_evidence(self.enter(workload.manifest, rule, answer), cluster, pods)

        return record


def _excused(
    answer: Answer, rule: Rule, workload: Workload, installer: Installer, pods: Sequence[History]
) -> Answer | None:
    latest = [history[-1].pod for history in pods]
    for pod in latest:
        if cause := disruption_of(pod):
            return rules.unknown(f"{answer.words}; but {cause}", "run the check again")
    has_run = any(phase_of(pod) != "Pending" for pod in latest)
    missed = installer.missed_by(workload.manifest, has_run=has_run)
    if missed and rule in (rules.READY, rules.FINISHES, rules.NO_RESTARTS):
        words = f"{answer.words}; but {missed[0]}, which it may need, was left out"
        return rules.unknown(words, "check it on a cluster that can take that too")
    return None


def _add_evidence(result: Result, cluster: Cluster, histories: Sequence[History]) -> None:
    """At once, since logs go with their pod."""
    result.nodes = releases.nodes_that_ran(cluster, histories)
    telling = sorted(histories, key=lambda history: is_serving(history[-1]))[:_MOST_PODS]
    uids = {uid_of(history[-1].pod) for history in telling}
    evidence.add_timelines(result, cluster, uids)
    result.seconds = max((pod.seconds for pod in result.pods), default=0)
    if result.outcome in (Outcome.FAILED, Outcome.ERROR):
        shown = [str(cluster.timeline(history[-1].pod)) for history in telling[:1]]
        result.message = "\n\n".join([" ".join(result.message.split()), *shown])
        evidence.add_events_and_logs(result, cluster, uids)
