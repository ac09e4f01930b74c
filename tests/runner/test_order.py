from types import SimpleNamespace

import pytest

from podproof.cases import Case, Check
from podproof.features import Feature
from podproof.runner.order import in_running_order


def item(seconds, *needs):
    check = Check(
        Case(id=f"a/b/{seconds}", rule="", observed="Made up.", needs=needs, seconds=seconds),
        "cluster",
    )
    mark = SimpleNamespace(args=[check])
    return SimpleNamespace(seconds=seconds, get_closest_marker=lambda _: mark)


def ordered(items, workers):
    return [each.seconds for each in in_running_order(items, workers)]


@pytest.mark.parametrize("workers", [0, 1, 4, 16])
@pytest.mark.parametrize("count", [0, 1, 3, 33, 200])
def test_every_case_runs_once(count, workers):
    assert sorted(ordered([item(n) for n in range(count)], workers)) == list(range(count))


def test_the_slowest_of_a_few_all_start_at_once():
    assert ordered([item(n) for n in range(7)], 3) == [6, 0, 5, 1, 4, 2, 3]


def test_the_slowest_of_many_start_early_but_apart():
    order = ordered([item(n) for n in range(200)], 4)
    assert [order.index(n) for n in (199, 198, 197, 196)] == [0, 14, 28, 42]


def test_a_case_that_needs_the_cluster_to_itself_goes_last():
    assert ordered([item(99, Feature.POD_GC_THRESHOLD), item(1), item(2)], 1) == [2, 1, 99]
