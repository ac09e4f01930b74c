"""A user's test passes strict mypy, and mypy sees the real types."""

import pytest

api = pytest.importorskip("mypy.api")

USERS_TEST = """
from datetime import datetime
from typing import assert_type

from kubernetes.client import ApiClient

from podproof import Action, Cluster, FakeCluster, Faults, Moment, Timeline, as_pod, conditions
from podproof.cases import cluster_case
from podproof_fixtures.controllers import deployment


@cluster_case("team/web")
def test_web(cluster: Cluster, cluster_faults: Faults) -> None:
    cluster_faults.fail("create", "pods")
    web = cluster.wait_for(cluster.apply(deployment()), conditions.rolled_out)
    (pod,) = cluster.wait_for_pods(conditions.exactly(1, conditions.ready))
    assert cluster.list("ReplicaSet", owner=web)
    assert_type(cluster.api_client, ApiClient)
    assert_type(cluster.now(), datetime)
    assert_type(cluster.timeline(pod), Timeline)
    assert_type(cluster.timeline(pod)["created"], Moment)
    assert_type(FakeCluster().actions[0], Action)
    status = as_pod(pod)["status"]["containerStatuses"][0]
    assert_type(status["state"]["terminated"]["exitCode"], int)
    status["restart_count"]  # type: ignore[typeddict-item]
    cluster.wait_for_pods(conditions.ready)  # type: ignore[arg-type]
"""


def test_a_users_test_passes_strict_mypy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "test_web.py").write_text(USERS_TEST)
    output, _, status = api.run(["--strict", "test_web.py"])
    assert status == 0, output
