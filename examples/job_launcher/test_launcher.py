import launcher
import pytest

# The launcher's own client reaches the test's cluster, and on the fake its sleeps take no time.
pytestmark = pytest.mark.usefixtures("cluster_as_default", "cluster_time")


def test_it_returns_once_the_script_has_finished(cluster):
    launcher.run(cluster.namespace, "report", "sleep 5; echo done")

    (pod,) = cluster.wait_for_pods(bool)
    assert cluster.logs(pod) == "done\n"


def test_it_reports_a_script_that_keeps_failing(cluster):
    with pytest.raises(launcher.JobFailed, match="BackoffLimitExceeded"):
        launcher.run(cluster.namespace, "report", "exit 3", retries=1)

    pods = cluster.wait_for_pods(bool)
    assert [pod["status"]["phase"] for pod in pods] == ["Failed", "Failed"]


def test_it_leaves_no_pod_behind_after_a_timeout(cluster):
    script = "trap exit TERM; sleep 3600 & wait"
    with pytest.raises(TimeoutError):
        launcher.run(cluster.namespace, "report", script, timeout=10)

    cluster.wait_for_pods(lambda pods: not pods, "be gone")


def test_it_carries_on_when_the_reply_to_its_create_is_lost(cluster, cluster_faults):
    cluster_faults.lose_reply("create", "jobs")

    launcher.run(cluster.namespace, "report", "echo done")

    pods = cluster.wait_for_pods(bool)
    assert [pod["status"]["phase"] for pod in pods] == ["Succeeded"]
