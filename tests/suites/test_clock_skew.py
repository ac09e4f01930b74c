"""A wrong clock fails no case, and hides no fault."""

from fnmatch import fnmatchcase

import pytest

from mutants import in_termination_order
from mutants.fault import wrap
from podproof import FakeCluster
from podproof.fake.kubelet.instance import Instance
from podproof.verdict.blame import Attempt, blame_for
from podproof.verdict.results import Outcome
from podproof_fixtures.pods import container, pod
from podproof_fixtures.scripts import stops_after
from support.clocks import (
    delay_watches,
    shift_node,
    shift_runtime,
    shift_this_machine,
    speed_up_the_cluster,
)
from support.running import CLUSTER_CASES, run_case


def matching(*patterns):
    return [name for pattern in patterns for name in CLUSTER_CASES if fnmatchcase(name, pattern)]


TIMED = matching(
    "lifecycle/grace/*",
    "lifecycle/pre-stop/*",
    "lifecycle/sidecars/hung-hooks-share-one-grace-period",
    "lifecycle/signals/no-trap-ends-with-137",
    "workloads/job/retry-*",
)
ORDERED = matching(
    "pod_conditions/*-init",
    "termination_order/*",
    "lifecycle/*-probe/initial-delay",
    "lifecycle/deadlines/fails-the-pod",
    "lifecycle/sidecars/stopped-when-*",
    "lifecycle/status/identifies-each-run",
)
SKEWS = [
    *((shift_node, seconds) for seconds in (-40, -3, -0.5, 3, 40)),
    *((shift_this_machine, seconds) for seconds in (-40, 3)),
    (delay_watches, 3),
]
RUNTIME_SKEWS = [(shift_runtime, -3), (shift_runtime, 2), (shift_runtime, 40)]


def run_all(case_ids):
    for case_id in case_ids:
        with FakeCluster() as cluster:
            run_case(case_id, cluster)


@pytest.mark.parametrize(("shift", "seconds"), SKEWS + RUNTIME_SKEWS)
def test_cases_that_compare_times_pass(monkeypatch, shift, seconds):
    shift(monkeypatch, seconds)
    run_all(TIMED + ORDERED)


@pytest.mark.parametrize("seconds", [-3, 3])
def test_a_wrong_order_still_fails_if_the_runtimes_times_are_off(monkeypatch, seconds):
    in_termination_order.sidecars_stop_in_declared_order(monkeypatch)
    shift_runtime(monkeypatch, seconds)
    with pytest.raises(AssertionError, match="SIGTERM"):
        run_all(["termination_order/sidecars-stop-in-reverse"])


@pytest.mark.parametrize(("shift", "seconds"), [(shift_node, 0), *SKEWS, *RUNTIME_SKEWS])
def test_a_kill_that_is_two_seconds_early_still_fails(monkeypatch, shift, seconds):
    @wrap(monkeypatch, Instance, "stop")
    def _(stop, instance, timeout):
        return stop(instance, timeout - 2)

    shift(monkeypatch, seconds)
    with pytest.raises(AssertionError, match="s after the deletion, not 5"):
        run_all(["lifecycle/grace/from-the-spec"])


@pytest.mark.parametrize(("shift", "amount"), [*SKEWS, (speed_up_the_cluster, 10)])
def test_a_timeline_keeps_its_order(monkeypatch, shift, amount):
    shift(monkeypatch, amount)
    hook = {"preStop": {"sleep": {"seconds": 2}}}
    with FakeCluster() as cluster:
        web = cluster.start(pod("web", container(script=stops_after(25), lifecycle=hook)))
        cluster.sleep(30)
        cluster.delete(web)
        cluster.wait_until_gone(web)
        timeline = cluster.timeline(web)

    names = ["bound", "app started", "deleted", "app preStop", "app SIGTERM", "app exited"]
    timeline.assert_order(*names)
    assert [moment.name for moment in timeline.moments if moment.name in names] == names
    if shift is not speed_up_the_cluster:
        assert 2 <= timeline["app SIGTERM"].seconds - timeline["deleted"].seconds < 4


def test_a_controller_that_waits_for_a_nodes_future_time_gives_no_verdict(monkeypatch):
    case_id = "workloads/job/retry-waits-ten-seconds"
    shift_node(monkeypatch, 600)
    with FakeCluster() as cluster:
        with pytest.raises(AssertionError) as raised:
            run_case(case_id, cluster)
        blame = blame_for(raised.value, attempt=Attempt(CLUSTER_CASES[case_id][0], cluster))

    assert blame.outcome is Outcome.ERROR
    assert "is 600 s ahead of the API server's" in blame.reason
