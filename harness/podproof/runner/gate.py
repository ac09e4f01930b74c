"""The plugin that `podproof run` and the checkout add: from test reports to a verdict.

Workers attach each case's identity to its reports. The first of them also writes down what was
selected, since under xdist the main process collects nothing and must know what did not run.
"""

import json
import tempfile
import time
from collections.abc import Generator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pytest

from podproof.cases import Check, check_of
from podproof.cluster import observer_of
from podproof.reporting.results import Outcome, Report, Result
from podproof.reporting.terminal import summary
from podproof.runner.order import slowest_first
from podproof.runner.run import CLUSTER, UNSUPPORTED, Run

pytest.register_assert_rewrite("podproof_suites")

_PLAN = "podproof-plan"


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "podproof_check(check): the podproof case that a test runs")
    config.pluginmanager.register(Gate(config), "podproof-gate")


class Gate:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._run = Run.of(config)
        self._run.for_cases = True
        self._began = time.monotonic()
        self._results: dict[str, Result] = {}
        self._other_tests = 0
        self._report: Report | None = None
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self._run.is_real:
            references = [i for i in items if (c := check_of(i)) and c.level == "reference"]
            self._config.hook.pytest_deselected(items=references)
            workers = getattr(self._config, "workerinput", {}).get("workercount", 0)
            items[:] = slowest_first([item for item in items if item not in references], workers)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if check := check_of(item):
            item.extra_keyword_matches.update((check.case.id, check.level))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        checks = {item.nodeid: check_of(item) for item in session.items}
        plan = {nodeid: check and _identity(check) for nodeid, check in checks.items()}
        worker = getattr(self._config, "workerinput", None)
        if worker is None:
            self._adopt(plan)
        else:
            Path(worker[_PLAN], worker["workerid"]).write_text(json.dumps(plan), encoding="utf-8")

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="podproof-")
        node.workerinput[_PLAN] = self._scratch.name

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_xdist_node_collection_finished(self, node: Any) -> None:
        if not self._results:
            plan = Path(node.workerinput[_PLAN], node.workerinput["workerid"])
            self._adopt(json.loads(plan.read_text(encoding="utf-8")))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        yield
        if check_of(item) and CLUSTER in item.stash:
            observer_of(item.stash[CLUSTER]).check_invariants()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if result := self._results.get(report.nodeid):
            _absorb(result, report)

    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        return ("unsupported", "u", "UNSUPPORTED") if _unsupported_reason(report) else None

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, object, object]:
        outcome = yield
        if self._scratch:
            self._scratch.cleanup()
        if self._results and not self._config.option.collectonly:
            self._report = self._build_report(session)
            if not self._other_tests:
                session.exitstatus = self._report.exit_status
        return outcome

    def pytest_unconfigure(self) -> None:
        """The verdict comes last, below pytest's own summary."""
        terminal = self._config.pluginmanager.get_plugin("terminalreporter")
        if self._report and terminal:
            for line, markup in summary(self._report):
                terminal.write_line(line, **markup)

    def _adopt(self, plan: dict[str, Any]) -> None:
        self._results = {nodeid: Result(**known) for nodeid, known in plan.items() if known}
        self._other_tests = len(plan) - len(self._results)

    def _build_report(self, session: pytest.Session) -> Report:
        problems = list(self._run.problems)
        if session.exitstatus == pytest.ExitCode.INTERRUPTED and not problems:
            problems.append("the run was interrupted")
        return Report(
            backend=self._run.options.backend,
            versions=self._run.backend.versions() if self._run.started else {},
            seed=self._run.options.seed,
            seconds=time.monotonic() - self._began,
            problems=problems,
            cases=sorted(self._results.values(), key=lambda result: (result.id, result.level)),
        )


def _identity(check: Check) -> dict[str, Any]:
    case = check.case
    upstream = asdict(case.upstream) if case.upstream else None
    return {"id": case.id, "level": check.level, "rule": case.rule, "upstream": upstream}


def _unsupported_reason(report: pytest.TestReport) -> str:
    skip = report.longrepr if report.skipped else None
    return skip[2].partition(UNSUPPORTED)[2] if isinstance(skip, tuple | list) else ""


def _absorb(result: Result, report: pytest.TestReport) -> None:
    if report.when == "call":
        result.seconds = report.duration
    if reason := _unsupported_reason(report):
        result.outcome, result.message = Outcome.UNSUPPORTED, reason
    elif report.failed and result.outcome is not Outcome.FAILED:
        # Only a case's own body can find fault with the cluster. A dead worker has no phase.
        broken = report.when != "call" or hasattr(report, "podproof_problem")
        result.outcome = Outcome.ERROR if broken else Outcome.FAILED
        crash = getattr(report.longrepr, "reprcrash", None)
        result.message = crash.message if crash else report.longreprtext
    elif report.passed and report.when == "call":
        result.outcome = Outcome.PASSED
