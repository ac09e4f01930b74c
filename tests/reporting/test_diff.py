import pytest

from podproof.cli import main
from podproof.reporting import json_report
from podproof.verdict.results import Report
from support.reports import finished_pod, report, result


@pytest.fixture
def diff(tmp_path, capsys):
    def diff(before, after):
        for name, given in (("a.json", before), ("b.json", after)):
            whole = given if isinstance(given, Report) else report(given)
            (tmp_path / name).write_text(json_report.render(whole))
        status = main(["diff", str(tmp_path / "a.json"), str(tmp_path / "b.json")])
        return status, capsys.readouterr().out

    return diff


@pytest.mark.parametrize(
    ("before", "after", "status", "line"),
    [
        ("passed", "passed", 0, "1 cases compared: no difference"),
        ("passed", "failed", 1, "REGRESSION: suite/case: passed -> failed"),
        ("flaky", "known_failure", 1, "REGRESSION: suite/case: flaky -> known failure"),
        ("failed", "passed", 0, "changed: suite/case: failed -> passed"),
        ("passed", "not_run", 3, "No case ran in both, so nothing was compared"),
    ],
)
def test_outcomes_are_compared(diff, before, after, status, line):
    found, output = diff(result(before), result(after))
    assert found == status
    assert line in output.splitlines()


def beside_a_pass(outcome, level="cluster", **fields):
    cases = [result(outcome, level=level, message="why")] if outcome else []
    return report(result(id="suite/steady"), *cases, **fields)


@pytest.mark.parametrize(
    ("before", "after", "status", "line"),
    [
        ("passed", "unsupported", 3, "LOST: suite/case: passed -> unsupported (why)"),
        ("flaky", None, 3, "LOST: suite/case: flaky -> absent"),
        (None, "failed", 1, "REGRESSION: suite/case: absent -> failed"),
        ("unsupported", "failed", 1, "REGRESSION: suite/case: unsupported -> failed"),
        ("error", "failed", 1, "REGRESSION: suite/case: error -> failed"),
        ("known_failure", "failed", 0, "changed: suite/case: known failure -> failed"),
        ("passed", "differs", 0, "changed: suite/case: passed -> differs"),
        ("differs", "failed", 0, "changed: suite/case: differs -> failed"),
        (None, "differs", 0, "changed: suite/case: absent -> differs"),
        (None, "passed", 0, "1 cases compared: no difference"),
        (None, "unsupported", 0, "1 cases compared: no difference"),
        ("unsupported", None, 0, "1 cases compared: no difference"),
    ],
)
def test_a_case_that_only_one_run_tried(diff, before, after, status, line):
    found, output = diff(beside_a_pass(before), beside_a_pass(after))
    assert found == status
    assert line in output.splitlines()


@pytest.mark.parametrize(("backend", "status"), [("kind", 0), ("fake", 3)])
def test_only_the_fake_can_lose_a_reference_check(diff, backend, status):
    before = beside_a_pass("passed", "reference", backend="fake")
    assert diff(before, beside_a_pass(None, backend=backend))[0] == status


def test_a_regression_outweighs_lost_coverage(diff):
    status, output = diff(beside_a_pass("passed"), result("failed"))
    assert status == 1
    assert "1 cases compared: 1 changed, 1 regressed, 1 lost" in output


@pytest.mark.parametrize(
    ("changed", "line"),
    [
        ({"phase": "Failed"}, "phase: Succeeded -> Failed"),
        ({"conditions": {}}, "condition Ready: False -> none"),
        ({"exit_code": 137}, "exit code of app: 0 -> 137"),
        ({"exits": {"app": 8, "proxy": 4}}, "order: app exited, proxy exited -> proxy exited, app"),
    ],
)
def test_what_was_observed_is_compared(diff, changed, line):
    status, output = diff(result(pods=[finished_pod()]), result(pods=[finished_pod(**changed)]))
    assert status == 0
    assert f"  pod web: {line}" in output


def test_generated_names_are_matched_up_and_timing_is_ignored(diff):
    before = result(pods=[finished_pod("web-abcde", generate_name="web-")])
    slower = {"exits": {"app": 20, "proxy": 40}, "generate_name": "web-"}
    assert "no difference" in diff(before, result(pods=[finished_pod("web-vwxyz", **slower)]))[1]
    killed = finished_pod("web-vwxyz", exit_code=137, **slower)
    assert "pod web-*: exit code of app" in diff(before, result(pods=[killed]))[1]


def test_the_kubelets_races_at_a_pods_end_are_no_difference(diff):
    def ended(sandbox, **fields):
        return result(
            pods=[finished_pod(conditions={"PodReadyToStartContainers": sandbox}, **fields)]
        )

    assert "no difference" in diff(ended("False"), ended("True"))[1]
    assert "no difference" in diff(ended("False"), ended("False", exit_code=None))[1]


def test_a_pod_that_was_left_on_its_way_is_compared_only_to_explain_an_outcome(diff):
    before, under_way = result(pods=[finished_pod()]), [finished_pod(phase="Running")]
    assert "no difference" in diff(before, result(pods=under_way))[1]
    assert "phase: Succeeded -> Running" in diff(before, result("failed", pods=under_way))[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read"),
        ('{"schema": 1,\n', "line 2: not JSON"),
        ("[]", "is not a podproof report"),
        ('{"schema": 2}', "has schema 2; upgrade podproof"),
        ('{"schema": 1, "cases": [{"id": 7}]}', "is damaged: Expected `str`"),
    ],
)
def test_a_file_that_is_no_report_is_named(tmp_path, capsys, content, message):
    if content is not None:
        (tmp_path / "report.json").write_text(content)
    assert main(["diff", str(tmp_path), str(tmp_path)]) == 2
    assert message in capsys.readouterr().err


def test_a_second_run_that_did_not_finish_is_no_verdict(tmp_path, capsys):
    unfinished = report(result(), result("not_run", id="suite/other"))
    (tmp_path / "report.json").write_text(json_report.render(unfinished))
    assert main(["diff", str(tmp_path), str(tmp_path)]) == 3
    assert "B did not finish" in capsys.readouterr().out
