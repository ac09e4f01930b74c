"""An exploration as the results of a report: one for each finding, and for each rule that held."""

from collections import Counter
from collections.abc import Callable, Iterator

from podproof.explore import evidence
from podproof.explore.facts import KINDS
from podproof.explore.judging import DIFFERS, Trial
from podproof.explore.pursuit import Finding
from podproof.explore.rules import RULES
from podproof.settings import Options
from podproof.verdict.results import Exploration, Outcome, Result

_WHY_OBSERVED = "The fake does otherwise, but no documented rule is broken."


def exploration_of(trials: list[Trial], asked: int) -> Exploration:
    tally = Counter(trial.standing for trial in trials)
    return Exploration(
        scenarios=asked,
        judged=tally["compared"] + tally["judged"] + tally["racy"],
        racy=tally["racy"],
        void=dict(Counter(t.why for t in trials if t.standing == "void")),
        unsupported=dict(Counter(t.why for t in trials if t.standing == "unsupported")),
    )


def why_too_few(counts: Exploration, *, strict: bool) -> str:
    enough = counts.judged - counts.racy * strict
    if 2 * enough >= counts.scenarios:
        return ""
    reasons = Counter(
        counts.void | counts.unsupported | {"too racy to compare": counts.racy * strict}
    )
    mostly = reasons.most_common(1)[0][0]
    return (
        f"only {enough} of {counts.scenarios} scenarios could be judged, mostly because: {mostly}"
    )


def named(findings: list[Finding]) -> dict[str, Finding]:
    """Those worth a reader's time. A difference that did not recur is a race."""
    found: dict[str, Finding] = {}
    numbers = Counter[str]()
    for finding in sorted(findings, key=lambda finding: finding.suspicion.cause):
        is_news = finding.suspicion.breaks_a_rule and not finding.suspicion.is_of_every_release
        if finding.recurs or is_news:
            name = finding.suspicion.cause[1]
            numbers[name] += 1
            found[name + (f"/{numbers[name]}" if numbers[name] > 1 else "")] = finding
    return found


def results_of(
    trials: list[Trial],
    findings: dict[str, Finding],
    options: Options,
    known_reason: Callable[[Result], str],
) -> Iterator[Result]:
    for name, finding in findings.items():
        yield _of_finding(name, finding, options, known_reason)
    nodes = sorted({trial.node for trial in trials if trial.node}, key=str)
    for rule in (rule for rule in RULES.values() if rule.id not in findings):
        tried = [trial for trial in trials if rule.id in trial.tried]
        held = sum(all(s.id != rule.id for s in trial.suspicions) for trial in tried)
        if held:
            words = f"held in {held} of the {len(tried)} scenarios to which it applied"
            result = Result(rule.id, "cluster", Outcome.PASSED, rule=rule.text, message=words)
            result.source, result.nodes = rule.source, nodes
            yield result


def _of_finding(
    name: str, finding: Finding, options: Options, known_reason: Callable[[Result], str]
) -> Result:
    suspicion, recording = finding.suspicion, finding.trial.recording
    assert recording
    result = Result(name, "cluster", Outcome.FAILED)
    if rule := RULES.get(suspicion.id):
        result.rule, result.source = rule.text, rule.source
    else:
        result.rule = next(text for kind, text in KINDS.items() if DIFFERS + kind == suspicion.id)
        result.basis, result.source = "observed", _WHY_OBSERVED
    result.nodes = [recording.node] if recording.node else []
    result.bugs = [suspicion.bug.in_words(recording)] if suspicion.bug else []
    fate = {
        True: "This is the smallest that still shows it.",
        False: "It did not recur in every rerun, so it is no finding.",
        None: "Its reruns were void, so it could not be confirmed.",
    }[finding.recurs]
    history = f"Seen in {finding.seen_in} of the scenarios. {fate}"
    result.message = "\n\n".join([suspicion.message, history, evidence.side_by_side(recording)])
    seen, expected = evidence.timelines(recording)
    result.pods, result.on_the_fake, result.seconds = [seen], expected, seen.seconds
    result.manifest = evidence.manifest_text(recording.scenario, options.workload_image)
    result.steps = evidence.steps_in_words(recording.scenario, options.workload_image)
    result.known_reason = known_reason(result)
    if suspicion.is_of_every_release:
        result.known_reason = f"every release has this bug: {result.bugs[0]}"
    if not finding.recurs:
        result.outcome = Outcome.ERROR if finding.recurs is None else Outcome.FLAKY
    elif not (rule or options.strict):
        result.outcome = Outcome.DIFFERS
    elif result.known_reason:
        result.outcome = Outcome.KNOWN_FAILURE
    return result
