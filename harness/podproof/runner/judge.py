"""Runs beside the tests, in whichever process has them, and turns each into a `Result`.

A result travels to the main process as an attribute of pytest's own report.
"""

from collections.abc import Generator
from dataclasses import asdict

import msgspec
import pytest
from _pytest.runner import runtestprotocol

from podproof.cases import UNSUPPORTED, Check, check_of
from podproof.cluster import observer_of
from podproof.errors import SetupError
from podproof.kube.errors import NotSimulated
from podproof.reporting.known_failures import KnownFailure, reason_for
from podproof.reporting.results import BROKE, Outcome, Result
from podproof.runner import evidence
from podproof.runner.run import CLUSTER, Run

_RESULT = pytest.StashKey[Result]()


def not_yet_run(check: Check) -> Result:
    case = check.case
    upstream = asdict(case.upstream) if case.upstream else None
    return Result(case.id, check.level, Outcome.NOT_RUN, rule=case.rule, upstream=upstream)


def result_in(report: pytest.TestReport) -> Result | None:
    carried = getattr(report, "podproof_result", None)
    return msgspec.convert(carried, Result) if carried else None


class Judge:
    def __init__(self, run: Run, known_failures: list[KnownFailure]) -> None:
        self._run = run
        self._known_failures = known_failures

    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> bool | None:
        """Only the last attempt is reported to pytest, carrying the result of them all."""
        if not (check := check_of(item)):
            return None
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        failure = None
        for _ in range(1 + self._run.options.retries):
            result = item.stash[_RESULT] = not_yet_run(check)
            reports = runtestprotocol(item, log=False, nextitem=nextitem)
            if result.outcome is not Outcome.FAILED:
                break
            failure = result
        if failure and result.outcome is Outcome.PASSED:
            result, result.outcome = failure, Outcome.FLAKY
        elif failure:
            result = failure  # A retry that broke or was skipped does not undo it.
        vars(reports[-1])["podproof_result"] = msgspec.to_builtins(result)
        for report in reports:
            item.ihook.pytest_runtest_logreport(report=report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        yield
        if _RESULT in item.stash and CLUSTER in item.stash:
            observer_of(item.stash[CLUSTER]).check_invariants()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        result = item.stash.get(_RESULT, None)
        if result and result.outcome not in BROKE and (call.excinfo or call.when == "call"):
            result.outcome, result.message = _outcome_of(call)
            if call.when == "call":
                self._complete(result, item, report)
        return report

    def _complete(self, result: Result, item: pytest.Item, report: pytest.TestReport) -> None:
        result.seconds = round(report.duration, 4)
        if self._known_failures:
            version = self._run.backend.versions()["server"]
            result.known_reason = reason_for(self._known_failures, result.id, version)
        cluster = item.stash.get(CLUSTER, None)
        if cluster and self._run.options.report:
            evidence.add_timelines(result, cluster)
        if result.outcome is Outcome.FAILED:
            report.sections.insert(0, ("rule", result.rule))
            if cluster:
                evidence.explain_failure(result, cluster)
            if result.known_reason:
                result.outcome = Outcome.KNOWN_FAILURE
                report.outcome, report.wasxfail = "skipped", result.known_reason


def _outcome_of(call: pytest.CallInfo[None]) -> tuple[Outcome, str]:
    if call.excinfo is None:
        return Outcome.PASSED, ""
    error = call.excinfo.value
    if isinstance(error, pytest.skip.Exception):
        unsupported = str(error).startswith(UNSUPPORTED)
        outcome = Outcome.UNSUPPORTED if unsupported else Outcome.NOT_RUN
        return outcome, str(error).removeprefix(UNSUPPORTED)
    # Only a case's own body can find fault with the cluster.
    broken = call.when != "call" or isinstance(error, SetupError | NotSimulated)
    return Outcome.ERROR if broken else Outcome.FAILED, _message_of(call.excinfo)


def _message_of(raised: pytest.ExceptionInfo[BaseException]) -> str:
    text = str(raised.value)
    if not text or not isinstance(raised.value, AssertionError | SetupError):
        return raised.exconly()
    if text.startswith("assert "):  # "assert 0 == 1" says nothing without its source.
        source = " ".join(str(raised.traceback[-1].statement).split())
        return f"`{source}` does not hold: {text.removeprefix('assert ')}"
    return text
