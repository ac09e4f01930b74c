from dataclasses import replace

import pytest

from podproof.reporting.merging import merge
from podproof.verdict.conclusion import verdict_of
from podproof.verdict.results import NodeRecord, Shard, UntriedPool
from support.reports import report, result

LONG_AGO, TODAY = "2026-03-01T00:00:00Z", "2026-06-01T00:00:00Z"


def check_of(*outcomes):
    results = (
        result(outcome, f"check/{n}", command="check", workload=f"w{n}")
        for n, outcome in enumerate(outcomes)
    )
    return report(*results, command="check")


def shard(index, outcome="passed", count=2, selection="same", **fields):
    case = result(outcome, f"suite/{index}")
    return report(case, shard=Shard(index, count, selection), deselected=1, **fields)


def merged(*reports):
    return merge({f"r{number}": each for number, each in enumerate(reports)})


@pytest.mark.parametrize(
    ("reports", "verdict"),
    [
        ([shard(1), shard(2)], "CONFORMS: 2 passed"),
        ([shard(1), shard(2, "unsupported")], "CONFORMS: 1 unsupported, 1 passed"),
        ([shard(1), shard(2, "failed")], "DOES NOT CONFORM: 1 failed, 1 passed"),
        (
            [shard(1), shard(2), report(result("failed", "check/a", command="check"))],
            "DOES NOT CONFORM: 1 failed, 2 passed",
        ),
        ([shard(1), shard(2, problems=["lost"])], "NO VERDICT: r1: lost"),
    ],
)
def test_the_verdict_is_that_of_all(reports, verdict):
    assert str(verdict_of(merged(*reports))) == verdict


@pytest.mark.parametrize(
    ("reports", "words"),
    [
        ([shard(1, "failed")], "shard 2 of 2 is missing"),
        ([shard(1), shard(2), shard(2)], "shard 2 of 2 is given 2 times"),
        ([shard(1), shard(2, count=3)], "number of shards"),
        ([shard(1), shard(2, selection="other")], "selection of cases"),
        ([shard(1), shard(2, strict=True)], "--strict"),
        ([shard(1), shard(2, backend="fake")], "backend: kind in r0, fake in r1"),
        ([shard(1), replace(shard(2), versions={"server": "v1.29.4"})], "server"),
        ([shard(1), shard(2, node_selector={"pool": "old"})], "node selector"),
        ([shard(1), shard(2, fail_on_bugs="none")], "--fail-on-bugs"),
        ([shard(1, count=10**9)], "more shards are missing"),
        ([shard(1, started=LONG_AGO), shard(2, started=TODAY)], f"r0 started at {LONG_AGO}"),
        ([report(result()), check_of("passed", "unsupported")], "r1: podproof could not judge w1"),
        ([report(result()), check_of("unsupported")], "r1: no case ran"),
        ([report(result()), report(result())], "in more than one report"),
        ([merged(shard(1)), report(result(id="check/a"))], "shard 2 of 2 is missing"),
    ],
)
def test_reports_that_make_no_whole_give_no_verdict(reports, words):
    joined = verdict_of(merged(*reports))
    assert (joined.exit_status, words in str(joined)) == (3, True), joined


def test_a_pool_is_untried_only_if_no_shard_tried_it():
    old, new = UntriedPool("v1.29", "c", "pool=old"), UntriedPool("v1.35", "c", "pool=new")
    first, second = shard(1, untried=[old, new]), shard(2, untried=[new])
    second.cases[0].nodes = [NodeRecord("node", "v1.29", "c")]
    assert merged(first, second).untried == [new]
