"""What becomes of a Job and its pods when one or the other is deleted."""

from podproof.cases import cluster_case
from podproof.kube.objects import controller_of, is_deleting
from podproof_fixtures.controllers import job
from podproof_suites.support.replicas import inert_pod
from podproof_suites.workloads.outcomes import pods_now, wait_for_counts, wait_for_end

TRACKING = "batch.kubernetes.io/job-tracking"


@cluster_case("workloads/job/deleted-pod-is-a-failure", seconds=3)
def test_a_finalizer_keeps_a_deleted_pod_until_it_is_counted(cluster):
    """A finalizer keeps a Job's pod until it is counted, so a deleted pod counts as failed."""
    work = cluster.apply(job(template=inert_pod("work")))
    (worker,) = cluster.wait_for_pods(bool, "exist")
    assert worker["metadata"].get("finalizers") == [TRACKING]

    cluster.delete(worker)

    wait_for_counts(cluster, work, failed=1)
    cluster.wait_until_gone(worker)


@cluster_case("workloads/job/deletion-orphans-the-pods", seconds=3)
def test_pods_outlive_a_job_deleted_without_a_policy(cluster):
    """Deleting a Job with no propagation policy leaves its pods, free of owner and finalizer."""
    work = cluster.apply(job(template=inert_pod("work")))
    (worker,) = cluster.wait_for_pods(bool, "exist")

    cluster.delete(work)

    cluster.wait_until_gone(work)
    freed = cluster.wait_for(
        worker,
        lambda seen: not controller_of(seen) and "finalizers" not in seen["metadata"],
        "be free",
    )
    assert not is_deleting(freed)


@cluster_case("workloads/job/ttl-removes-it-with-its-pods", seconds=8)
def test_a_finished_job_expires(cluster):
    """A Job is deleted ttlSecondsAfterFinished after it ends, and its pods go before it."""
    work = cluster.apply(job(ttlSecondsAfterFinished=3600))
    wait_for_end(cluster, work, "Complete")
    assert len(pods_now(cluster)) == 1

    cluster.patch(work, {"spec": {"ttlSecondsAfterFinished": 1}})

    cluster.wait_until_gone(work)
    assert pods_now(cluster) == []
