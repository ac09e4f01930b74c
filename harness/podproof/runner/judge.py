"""Runs beside the tests, in whichever process has them, and turns each into a `Result`.

A result travels to the main process as an attribute of pytest's own report.
"""

import inspect
import shlex
from collections.abc import Generator
from contextlib import suppress
from dataclasses import asdict
from functools import partial

import msgspec
import pytest
from _pytest.runner import runtestprotocol

from podproof.cases import UNSUPPORTED, Case, Check, check_of, unsupported
from podproof.cluster import Cluster, observer_of, requests_in
from podproof.errors import Inconclusive, SetupError
from podproof.kube.errors import ApiError
from podproof.reporting.text import printable
from podproof.runner import evidence
from podproof.runner.explaining import Compared, explain, place_of
from podproof.runner.lost_replies import SpoiltAttempt, noticing_lost_replies, until_unspoilt
from podproof.runner.run import Run, cluster_of
from podproof.runner.values import Shown
from podproof.settings import FLAGS, GATE_FLAGS, as_words
from podproof.verdict import blame, releases
from podproof.verdict.known_failures import KnownFailure, reason_for
from podproof.verdict.results import BROKE, Outcome, Result

_RESULT = pytest.StashKey[Result]()
_SETTLED = BROKE | {Outcome.DIFFERS, Outcome.ERROR}
"""A teardown that breaks afterwards does not change these."""
DIFFERS = "merely observed, and it differs here"


def not_yet_run(check: Check) -> Result:
    case = check.case
    upstream = asdict(case.upstream) if case.upstream else None
    result = Result(case.id, check.level, Outcome.NOT_RUN, rule=case.rule, upstream=upstream)
    result.basis, result.source = case.basis, case.observed or case.citation
    return result


def result_in(report: pytest.TestReport) -> Result | None:
    carried = getattr(report, "podproof_result", None)
    return msgspec.convert(carried, Result) if carried else None


class Judge:
    def __init__(self, run: Run, known_failures: list[KnownFailure]) -> None:
        self._run = run
        self._known_failures = known_failures
        self._compared: Compared | None = None

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        self._compared = Compared(op, left, right)

    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> bool | None:
        """Only the last attempt is reported to pytest, carrying the result of them all."""
        if not (check := check_of(item)):
            return None
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        failure = None
        for _ in range(1 + self._run.options.retries):
            reports = until_unspoilt(item, partial(self._attempt, item, check, nextitem))
            result = item.stash[_RESULT]
            if result.outcome is not Outcome.FAILED:
                break
            failure = result
        if failure and result.outcome is Outcome.PASSED:
            result, result.outcome = failure, Outcome.FLAKY
        elif failure:
            result = failure  # A retry that broke or was skipped does not undo it.
        # On the first that failed, since a lost cluster ends the run at that very report.
        carrier = next((report for report in reports if report.failed), reports[-1])
        vars(carrier)["podproof_result"] = msgspec.to_builtins(result)
        for report in reports:
            item.ihook.pytest_runtest_logreport(report=report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    def _attempt(
        self, item: pytest.Item, check: Check, nextitem: pytest.Item | None
    ) -> list[pytest.TestReport]:
        item.stash[_RESULT] = not_yet_run(check)
        self._compared = None
        return runtestprotocol(item, log=False, nextitem=nextitem)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        check, cluster = check_of(item), cluster_of(item)
        if not (check and cluster):
            return (yield)
        try:
            with noticing_lost_replies(self._run, item, cluster):
                yield
                observer_of(cluster).check_invariants()
        except (Exception, pytest.fail.Exception) as error:
            self._look_for_an_excuse(error, item, check.case, cluster)
            raise
        self._match_versions(item, check.case, cluster)

    def _match_versions(self, item: pytest.Item, case: Case, cluster: Cluster) -> None:
        __tracebackhide__ = True
        histories = observer_of(cluster).journal.histories()
        nodes = item.stash[_RESULT].nodes = releases.nodes_that_ran(cluster, histories)
        if reason := releases.why_it_does_not_apply(case, nodes, self._server):
            unsupported(reason)

    def _look_for_an_excuse(
        self, error: BaseException, item: pytest.Item, case: Case, cluster: Cluster
    ) -> None:
        __tracebackhide__ = True
        if isinstance(error, SetupError | SpoiltAttempt):
            return
        blame.excuse_missing_right(error, self._run.backend)
        try:
            self._match_versions(item, case, cluster)
            if not self._run.is_teams(item):
                compared = self._compared
                blame.excuse_policy(case, cluster, partial(_run_again, item))
                self._compared = compared
        except (ApiError, Inconclusive, SetupError) as trouble:
            error.add_note(f"Afterwards the cluster could not be asked more: {trouble}")
        if self._run.is_teams(item) and (words := blame.policy_behind(error)):
            raise Inconclusive(f"a policy refuses what the case sends: {words}") from error
        if blame.is_a_broken_rule(error):
            blame.excuse_surroundings(error, case, cluster)

    @property
    def _server(self) -> str:
        return self._run.backend.versions()["server"]

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        result = item.stash.get(_RESULT, None)
        if result and result.outcome not in _SETTLED and (call.excinfo or call.when == "call"):
            result.outcome, result.message = _outcome_of(call)
            if call.when == "call":
                self._complete(result, item, call, report)
            elif call.excinfo and call.when == "setup" and result.outcome is Outcome.ERROR:
                self._explain(result, item, call.excinfo, report)
        return report

    def _complete(
        self,
        result: Result,
        item: pytest.Item,
        call: pytest.CallInfo[None],
        report: pytest.TestReport,
    ) -> None:
        result.seconds = round(report.duration, 4)
        check, cluster = check_of(item), cluster_of(item)
        assert check
        if self._known_failures:
            versions = releases.versions_that_ran(check.case, result.nodes, self._server)
            result.known_reason = reason_for(self._known_failures, result.id, *versions)
        if cluster and self._run.options.report:
            evidence.add_timelines(result, cluster)
        if result.outcome is Outcome.FAILED:
            result.bugs = releases.matching_bugs(check.case, result.nodes, self._server)
        if call.excinfo and result.outcome in (Outcome.FAILED, Outcome.ERROR):
            self._explain(result, item, call.excinfo, report)
        if result.outcome is Outcome.FAILED:
            self._soften(result, report)

    def _explain(
        self,
        result: Result,
        item: pytest.Item,
        raised: pytest.ExceptionInfo[BaseException],
        report: pytest.TestReport,
    ) -> None:
        cluster = cluster_of(item)
        if result.outcome is Outcome.FAILED:
            with suppress(Exception):  # A value's own `repr` or `==` may raise.
                result.message = explain(raised, self._compared, Shown())
        head, _, rest = result.message.partition("\n\n")
        head = evidence.with_names(head, cluster)
        blocks = (
            head,
            place_of(raised, item.path),
            rest,
            evidence.surroundings(cluster, result.message),
        )
        result.message = "\n\n".join(filter(None, blocks))
        result.rerun = self._command_for(item, result.id)
        if cluster:
            result.steps = requests_in(cluster)
            evidence.add_events_and_logs(result, cluster)
        if result.outcome is Outcome.FAILED or isinstance(raised.value, Inconclusive):
            report.longrepr = printable(result.details)  # An error in a case keeps its traceback.

    def _command_for(self, item: pytest.Item, case_id: str) -> str:
        kept = [flag for flag in GATE_FLAGS if flag.name in ("suite", "strict")]
        words = as_words(item.config.option, [*FLAGS, *kept])
        return shlex.join(["podproof", "run", case_id, *words])

    def _soften(self, result: Result, report: pytest.TestReport) -> None:
        is_binding = result.basis == "promised" or self._run.options.strict or not self._run.is_real
        if not is_binding:
            result.outcome = Outcome.DIFFERS
        elif result.known_reason:
            result.outcome = Outcome.KNOWN_FAILURE
        if result.outcome is not Outcome.FAILED:
            report.outcome = "skipped"
            report.wasxfail = result.known_reason if is_binding else DIFFERS


def _run_again(item: pytest.Item, cluster: Cluster) -> None:
    assert isinstance(item, pytest.Function)
    given = item.funcargs | {"cluster": cluster}
    item.obj(**{name: given[name] for name in inspect.signature(item.obj).parameters})


def _outcome_of(call: pytest.CallInfo[None]) -> tuple[Outcome, str]:
    if call.excinfo is None:
        return Outcome.PASSED, ""
    error = call.excinfo.value
    if isinstance(error, pytest.skip.Exception):
        unsupported = str(error).startswith(UNSUPPORTED)
        outcome = Outcome.UNSUPPORTED if unsupported else Outcome.NOT_RUN
        return outcome, str(error).removeprefix(UNSUPPORTED)
    # Only a case's own body can find fault with the cluster.
    failed = call.when == "call" and blame.is_a_broken_rule(error)
    return Outcome.FAILED if failed else Outcome.ERROR, _message_of(call.excinfo)


def _message_of(raised: pytest.ExceptionInfo[BaseException]) -> str:
    text = str(raised.value)
    if not text or not isinstance(raised.value, AssertionError | Inconclusive | SetupError):
        return raised.exconly()
    return text
