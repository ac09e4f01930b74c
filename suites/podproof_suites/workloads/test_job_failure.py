"""When a Job tries again, and when it gives up."""

from podproof.cases import cluster_case
from podproof.kube.objects import name_of
from podproof.kube.pods import container_statuses, phase_of
from podproof.kube.times import SECOND, parse_timestamp
from podproof_fixtures.controllers import job
from podproof_fixtures.pods import container, pod
from podproof_suites.support.replicas import inert_pod
from podproof_suites.workloads.outcomes import pods_now, wait_for_end


@cluster_case("workloads/job/back-off-limit-counts-pods", seconds=6)
def test_a_job_fails_with_one_failure_more_than_its_limit(cluster):
    """Under Never, a Job fails once more than backoffLimit pods have, and keeps them."""
    work = cluster.apply(job("work", "exit 1", backoffLimit=0))

    status = wait_for_end(cluster, work, "Failed", "BackoffLimitExceeded")["status"]

    assert status.get("failed") == 1
    assert "completionTime" not in status
    assert [phase_of(worker) for worker in pods_now(cluster)] == ["Failed"]
    assert cluster.wait_for_event(work, "BackoffLimitExceeded")["type"] == "Warning"


@cluster_case("workloads/job/retry-waits-ten-seconds", seconds=14)
def test_a_failed_pod_is_replaced_after_a_delay(cluster):
    """The first failed pod is replaced ten seconds after it ended."""
    cluster.apply(job("work", "exit 1", backoffLimit=1))

    pods = cluster.wait_for_pods(lambda pods: len(pods) == 2, "include a replacement")

    first, second = sorted(pods, key=lambda worker: worker["metadata"]["creationTimestamp"])
    ended = container_statuses(first)["app"]["state"]["terminated"]["finishedAt"]
    delay = parse_timestamp(second["metadata"]["creationTimestamp"]) - parse_timestamp(ended)
    assert delay >= 8 * SECOND


@cluster_case("workloads/job/back-off-limit-counts-restarts", seconds=10)
def test_restarts_in_place_use_up_the_limit(cluster):
    """Under OnFailure, a Job fails after backoffLimit restarts, and deletes its pod."""
    template = pod("work", container(script="exit 1"), restartPolicy="OnFailure")
    work = cluster.apply(job(template=template, backoffLimit=1))
    (worker,) = cluster.wait_for_pods(bool, "exist")

    wait_for_end(cluster, work, "Failed", "BackoffLimitExceeded")

    cluster.wait_for_pods(lambda pods: not pods, "be gone")
    last = cluster.timeline(name_of(worker)).pods[-1]
    assert container_statuses(last)["app"]["restartCount"] >= 1


@cluster_case("workloads/job/deadline-ends-it", seconds=5)
def test_a_job_fails_at_its_active_deadline(cluster):
    """At activeDeadlineSeconds a Job fails and deletes its pods, even ones that never started."""
    work = cluster.apply(job(template=inert_pod("work"), activeDeadlineSeconds=3))

    status = wait_for_end(cluster, work, "Failed", "DeadlineExceeded")["status"]

    failed_at = parse_timestamp(status["conditions"][-1]["lastTransitionTime"])
    assert failed_at - parse_timestamp(status["startTime"]) >= 3 * SECOND
    assert status.get("failed") == 1
    cluster.wait_for_pods(lambda pods: not pods, "be gone")
