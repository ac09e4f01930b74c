import pytest

from podproof.verdict.conclusion import verdict_of
from support.reports import report, result


def status(*results, **fields):
    return verdict_of(report(*results, **fields)).exit_status


@pytest.mark.parametrize(
    ("outcomes", "expected"),
    [
        ("passed", 0),
        ("passed unsupported flaky known_failure", 0),
        ("passed failed", 1),
        ("failed error not_run", 1),
        ("passed error", 3),
        ("passed not_run", 3),
        ("passed differs", 0),
        ("known_failure differs unsupported", 3),
        ("unsupported", 3),
        ("", 3),
    ],
)
def test_the_exit_status_follows_from_the_outcomes(outcomes, expected):
    assert status(*map(result, outcomes.split())) == expected


def test_a_run_that_did_not_finish_has_no_verdict():
    assert status(result(), problems=["the run was interrupted"]) == 3


def test_the_reference_counts_only_on_the_fake():
    cases = result(), result("failed", level="reference")
    assert (status(*cases), status(*cases, backend="fake")) == (0, 1)
    assert status(result(level="reference")) == 3


def test_only_a_filtered_run_says_that_it_is_partial():
    assert str(verdict_of(report(result()))) == "CONFORMS: 1 passed"
    assert str(verdict_of(report(result(), deselected=4))).endswith("(partial run: 4 not selected)")


@pytest.mark.parametrize("obstacle", ["policy", "rights", "namespace"])
def test_there_is_no_verdict_if_over_a_tenth_was_ruled_out(obstacle):
    ruled_out = result("unsupported", obstacle=obstacle, message="a policy refuses it")
    assert status(ruled_out, *[result()] * 9) == 0
    assert status(ruled_out, *[result()] * 8) == 3
    assert status(ruled_out, result(), allow_unsupported=True) == 0
    assert status(ruled_out, result("failed")) == 1
    assert "ruled out 1 of 2 promised cases" in str(verdict_of(report(ruled_out, result())))


def test_what_the_version_rules_out_and_what_is_observed_count_on_neither_side():
    by_version, by_policy = result("unsupported"), result("unsupported", obstacle="policy")
    assert status(result(), *[by_version] * 20) == 0
    assert status(result(), by_policy, *[by_version] * 20) == 3
    assert status(result(), result("unsupported", obstacle="policy", basis="observed")) == 0


def test_a_check_has_no_verdict_unless_it_judged_every_workload():
    def check(second, **fields):
        results = [("passed", "Pod a"), ("unsupported", "Pod a"), (second, "Pod b")]
        cases = (result(outcome, command="check", workload=name) for outcome, name in results)
        return status(*cases, command="check", **fields)

    assert (check("passed"), check("unsupported")) == (0, 3)
    assert check("unsupported", allow_unsupported=True) == 0
