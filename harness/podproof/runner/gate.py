"""The plugin that `podproof run` and the checkout add: selection, verdict and reports."""

import time
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path

import pytest

from podproof.backends.backend import Findings
from podproof.cases import Case, check_of
from podproof.errors import SetupError, UsageError
from podproof.files import write_whole
from podproof.kube.times import timestamp
from podproof.reporting import files, known_failures, terminal
from podproof.reporting.exit_status import NO_VERDICT
from podproof.reporting.results import Report, Result
from podproof.runner import catalogue
from podproof.runner.judge import Judge
from podproof.runner.old_report import withdraw_old_report
from podproof.runner.order import slowest_first
from podproof.runner.releases import untried_pools, versions_that_ran
from podproof.runner.run import Run
from podproof.runner.tally import Tally
from podproof.runner.workers import SafeWorkers
from podproof.settings import GATE_FLAGS, add_flags

pytest.register_assert_rewrite("podproof_suites")


def pytest_addoption(parser: pytest.Parser) -> None:
    add_flags(parser.getgroup("podproof").addoption, GATE_FLAGS, prefix="podproof-")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "podproof_check(check): the podproof case that a test runs")
    if not (hasattr(config, "workerinput") or config.option.collectonly or config.option.help):
        withdraw_old_report(config.option.podproof_report, config.option.podproof_config)
    try:
        config.pluginmanager.register(Gate(config), "podproof-gate")
    except UsageError as error:
        raise pytest.UsageError(str(error)) from None


class Gate:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._run = Run.of(config)
        self._run.for_cases = True
        self._options = options = self._run.options
        self._session: pytest.Session | None = None
        self._started, self._began = timestamp(time.time_ns()), time.monotonic()
        self._gives_verdict = not self._run.is_worker and not config.option.collectonly
        known = []
        if options.known_failures:
            case_ids = [entry.case.id for entry in catalogue.entries()]
            known = known_failures.load(options.known_failures, case_ids)
        if self._gives_verdict and options.write_known_failures:
            _check_is_new(options.write_known_failures)
        if self._gives_verdict and options.report:
            files.prepare_folder(options.report)
        self._tally = Tally(config, self._run)
        config.pluginmanager.register(self._tally)
        config.pluginmanager.register(SafeWorkers())
        config.pluginmanager.register(Judge(self._run, known))

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionstart(self, session: pytest.Session) -> Generator[None, None, None]:
        self._session = session  # First of all, since the backend's check may end the run.
        return (yield)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if check := check_of(item):
            item.extra_keyword_matches.update((check.case.id, check.level))

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self._run.is_real:
            references = [i for i in items if (c := check_of(i)) and c.level == "reference"]
            self._config.hook.pytest_deselected(items=references)
            workers = getattr(self._config, "workerinput", {}).get("workercount", 0)
            items[:] = slowest_first([item for item in items if item not in references], workers)

    def pytest_unconfigure(self) -> None:
        """Runs however the session ended, after the clean-up and below pytest's own summary."""
        session = self._session
        if not (session and self._gives_verdict and (self._tally.results or self._options.report)):
            return
        if session.exitstatus == pytest.ExitCode.USAGE_ERROR:
            return
        report = files.publishable(self._report(session))
        if not self._tally.other_tests_failed:
            session.exitstatus = report.exit_status
        if reporter := self._config.pluginmanager.get_plugin("terminalreporter"):
            with suppress(OSError):  # The files matter most when the terminal has gone.
                for line, markup in terminal.summary(report):
                    reporter.write_line(line, **markup)
        try:
            self._write(report)
        except SetupError as error:
            self._run.say(str(error))
            session.exitstatus = session.exitstatus or NO_VERDICT

    def _report(self, session: pytest.Session) -> Report:
        problems = [*self._run.problems, *(f"cannot load {n}" for n in self._tally.uncollected)]
        if not problems and session.exitstatus == pytest.ExitCode.INTERRUPTED:
            problems.append("the run was interrupted")
        if not problems and session.exitstatus == pytest.ExitCode.INTERNAL_ERROR:
            problems.append("pytest had an internal error")
        cases = sorted(self._tally.results.values(), key=lambda result: (result.id, result.level))
        on_offer = sum(c.level == "cluster" or not self._run.is_real for c, _ in catalogue.checks())
        found = self._run.backend.findings if self._run.started else Findings()
        return Report(
            cases,
            backend=self._options.backend,
            versions=self._run.backend.versions() if self._run.started else {},
            seed=self._options.seed,
            started=self._started,
            seconds=round(time.monotonic() - self._began, 3),
            deselected=max(0, on_offer - len(cases)) if cases else 0,
            problems=problems,
            context=found.context,
            strict=self._options.strict,
            timeout_scale=found.timeout_scale,
            node_selector=self._options.node_labels,
            untried=untried_pools(found, cases),
        )

    def _write(self, report: Report) -> None:
        if self._options.report:
            files.write_report(report, self._options.report)
        if self._options.write_known_failures and report.exit_status != NO_VERDICT:
            cases = {entry.case.id: entry.case for entry in catalogue.entries()}

            def versions(result: Result) -> list[str]:
                case = cases.get(result.id) or Case(id=result.id, rule="")
                return versions_that_ran(case, result.nodes, report.versions["server"])

            entries = known_failures.starting_point(report, versions)
            write_whole(self._options.write_known_failures, entries)


def _check_is_new(path: Path) -> None:
    if path.exists():
        raise UsageError(f"{path} exists, and its reasons would be lost; name a new file")
    if not path.parent.is_dir():
        raise UsageError(f"cannot write {path}: there is no folder {path.parent}")
