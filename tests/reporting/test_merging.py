from dataclasses import replace

import pytest

from podproof.reporting.merging import merge
from podproof.verdict.results import NodeRecord, Shard, UntriedPool
from support.reports import report, result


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
            [shard(1), shard(2), report(result("failed", "check/a"))],
            "DOES NOT CONFORM: 1 failed, 2 passed",
        ),
        ([shard(1), shard(2, problems=["lost"])], "NO VERDICT: r1: lost"),
    ],
)
def test_the_verdict_is_that_of_all(reports, verdict):
    assert merged(*reports).verdict == verdict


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
        ([report(result()), report(result())], "in more than one report"),
        ([merged(shard(1)), report(result(id="check/a"))], "shard 2 of 2 is missing"),
    ],
)
def test_reports_that_make_no_whole_give_no_verdict(reports, words):
    joined = merged(*reports)
    assert (joined.exit_status, words in joined.verdict) == (3, True), joined.verdict


def test_a_pool_is_untried_only_if_no_shard_tried_it():
    old, new = UntriedPool("v1.29", "c", "pool=old"), UntriedPool("v1.35", "c", "pool=new")
    first, second = shard(1, untried=[old, new]), shard(2, untried=[new])
    second.cases[0].nodes = [NodeRecord("node", "v1.29", "c")]
    assert merged(first, second).untried == [new]
