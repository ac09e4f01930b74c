import re

import pytest

from podproof.cli import main
from podproof.reporting import files, json_report
from podproof.upstream_bugs import known_bug
from podproof.verdict.results import BugRecord, Report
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


def beside_a_pass(outcome, level="cluster", **fields):
    cases = [result(outcome, level=level, message="why")] if outcome else []
    return report(result(id="suite/steady"), *cases, **fields)


@pytest.mark.parametrize(
    ("before", "after", "status", "group"),
    [
        ("passed", "passed", 0, None),
        ("passed", "failed", 1, "Newly broken"),
        ("flaky", "known_failure", 1, "Newly broken"),
        (None, "failed", 1, "Newly broken"),
        ("unsupported", "failed", 1, "Newly broken"),
        ("error", "failed", 1, "Newly broken"),
        ("failed", "passed", 0, "Fixed"),
        ("failed", "failed", 0, "Still broken"),
        ("known_failure", "failed", 0, "Still broken"),
        ("passed", "differs", 0, "Changed in other ways"),
        ("differs", "failed", 0, "Changed in other ways"),
        (None, "differs", 0, "Changed in other ways"),
        ("passed", "unsupported", 3, "Not compared"),
        ("passed", "not_run", 3, "Not compared"),
        ("flaky", None, 3, "Not compared"),
        ("failed", "unsupported", 0, "Not compared"),
        (None, "passed", 0, "Not compared"),
        (None, "unsupported", 0, None),
        ("unsupported", None, 0, None),
    ],
)
def test_each_pair_of_outcomes_has_its_group(diff, before, after, status, group):
    found, output = diff(beside_a_pass(before), beside_a_pass(after))
    assert found == status
    assert re.findall(r"(?m)^(.*) \(1\):\n  .*suite/case", output) == ([group] if group else [])
    assert output.count("):\n") == bool(group)


def test_runs_with_no_case_in_common_leave_no_verdict(diff):
    status, output = diff(result(id="suite/one"), result(id="suite/other"))
    assert (status, "nothing was compared" in output) == (3, True)


def test_a_partial_run_is_called_partial(diff):
    _, output = diff(beside_a_pass(None), beside_a_pass(None, deselected=700))
    assert "The second run was partial: it left out 700 cases." in output
    assert "first run was partial" not in output


def test_a_recorded_value_is_shown_and_not_judged(diff):
    status, output = diff(*(result(properties={"drain": value}) for value in (4.2, 42)))
    assert (status, "recorded drain: 4.2 -> 42" in output) == (0, True)


def test_the_files_for_a_ticket_have_links_and_spare_the_reports(tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    (bug,) = known_bug(136323)
    broken = result("failed", known_bugs=[BugRecord(bug.link, "1.34", bug.fixed_in, "1.34.4")])
    folders = [tmp_path / name for name in "abc"]
    for folder, case in zip(folders, (result(), broken, result()), strict=True):
        folder.mkdir()
        files.write_report(report(case), folder)
    before, after, other = map(str, folders)

    assert main(["diff", before, after, "--report", other]) == 1

    assert f"[kubernetes#136323]({bug.link})" in (tmp_path / "c/diff.md").read_text()
    assert "1.34.10 fixes" in (tmp_path / "c/diff.html").read_text()
    assert main(["diff", before, "absent", "--report", other]) == 2
    assert len(list(folders[2].iterdir())) == 4  # The old diff has gone, and the report has not.

    (tmp_path / "c/diff.md").write_text("My own notes")
    assert main(["diff", before, after, "--report", other]) == 2
    assert (tmp_path / "c/diff.md").read_text() == "My own notes"


@pytest.mark.parametrize(("backend", "status"), [("kind", 0), ("fake", 3)])
def test_only_the_fake_can_lose_a_reference_check(diff, backend, status):
    before = beside_a_pass("passed", "reference", backend="fake")
    assert diff(before, beside_a_pass(None, backend=backend))[0] == status


def test_a_regression_outweighs_lost_coverage(diff):
    status, output = diff(beside_a_pass("passed"), result("failed"))
    assert status == 1
    assert "Regression; 1 result compared: 1 newly broken" in output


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
    assert "The second run did not finish" in capsys.readouterr().out
