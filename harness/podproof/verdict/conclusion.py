"""The one place where a report's results become an exit status and a verdict."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from podproof.kube.versions import parse_version
from podproof.verdict import coverage
from podproof.verdict.exit_status import CONFORMS, DOES_NOT_CONFORM, NO_VERDICT
from podproof.verdict.results import HELD, RAN, BugRecord, Outcome, Report

_TITLES = {CONFORMS: "CONFORMS", DOES_NOT_CONFORM: "DOES NOT CONFORM", NO_VERDICT: "NO VERDICT"}


@dataclass(frozen=True)
class Verdict:
    exit_status: int
    reason: str
    remarks: str
    """What follows the reason: what the run left out, and the known bugs that it met."""

    @property
    def title(self) -> str:
        return _TITLES[self.exit_status]

    def __str__(self) -> str:
        return f"{self.title}: {self.reason}{self.remarks}"


def verdict_of(report: Report) -> Verdict:
    status, reason = _status_and_reason(report)
    remarks = f" (partial run: {report.deselected} not selected)" if report.deselected else ""
    if report.shard:
        remarks += f" (shard {report.shard.index} of {report.shard.count})"
    sentences = [*_upgrades(report), *_accepted_bugs(report)]
    if status != NO_VERDICT and report.untried != []:
        pools = "; ".join(map(str, report.untried or ())) or "any other pool (cannot list nodes)"
        sentences.append(f"Not tried: {pools}")
    return Verdict(status, reason, ". ".join([remarks, *sentences]))


def _status_and_reason(report: Report) -> tuple[int, str]:
    counts = Counter(case.outcome for case in report.counted)
    tally = ", ".join(f"{counts[each]} {each.words}" for each in Outcome if counts[each])
    problem = report.problems[0].splitlines()[0].rstrip(":") if report.problems else ""
    if report.mismatches:
        return NO_VERDICT, "; ".join(filter(None, (*report.mismatches, tally)))
    if counts[Outcome.FAILED]:
        return DOES_NOT_CONFORM, f"{tally}; and {problem}" if problem else tally
    if problem:
        return NO_VERDICT, problem
    if counts[Outcome.ERROR] or counts[Outcome.NOT_RUN]:
        return NO_VERDICT, tally
    if not (report.exploration or any(counts[outcome] for outcome in RAN)):
        return NO_VERDICT, "no case ran"
    if gap := next(coverage.gaps_in(report), ""):
        return NO_VERDICT, gap
    if not any(counts[outcome] for outcome in HELD):
        return NO_VERDICT, f"no case passed: {tally}"
    return CONFORMS, tally


def _upgrades(report: Report) -> list[str]:
    """For each minor release that ran, the lowest patch that fixes all of its bugs that gate."""
    by_minor: defaultdict[tuple[object, ...], dict[str, BugRecord]] = defaultdict(dict)
    for case in report.counted:
        for bug in case.known_bugs if case.outcome is Outcome.FAILED else ():
            if bug.patch:
                by_minor[bug.runtime, *parse_version(bug.patch)[:2]][bug.link] = bug
    sentences = []
    for bugs in by_minor.values():
        last = max(bugs.values(), key=lambda bug: parse_version(bug.patch))
        release = f"{last.runtime} {last.patch}".strip()
        sentences.append(f"Upgrade to {release}, which fixes {_counted(list(bugs.values()))}")
    return sentences


def _accepted_bugs(report: Report) -> list[str]:
    accepted = (case for case in report.counted if case.is_accepted_bug)
    bugs = {bug.link: bug for case in accepted for bug in case.known_bugs}
    return [f"Accepted {_counted(list(bugs.values()))}"] if bugs else []


def _counted(bugs: list[BugRecord]) -> str:
    noun = "known bug" if len(bugs) == 1 else "known bugs"
    return f"{len(bugs)} {noun} ({', '.join(bug.name for bug in bugs)})"
