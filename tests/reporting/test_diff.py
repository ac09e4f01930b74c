import pytest

from podproof.cli import main
from podproof.reporting import json_report
from support.reports import finished_pod, report, result


@pytest.fixture
def diff(tmp_path, capsys):
    def diff(before, after):
        for name, case in (("a.json", before), ("b.json", after)):
            (tmp_path / name).write_text(json_report.render(report(case)))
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
