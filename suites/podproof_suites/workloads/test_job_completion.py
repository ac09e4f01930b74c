"""How many pods a Job runs, and when it has succeeded."""

from podproof.cases import cluster_case
from podproof.features import Feature
from podproof.kube.objects import condition, dig, labels_of, name_of, uid_of
from podproof.kube.pods import container_statuses, phase_of
from podproof_fixtures.controllers import job
from podproof_fixtures.pods import container, pod, sidecar
from podproof_suites.support.replicas import inert_pod
from podproof_suites.workloads.outcomes import pods_now, wait_for_counts, wait_for_end
from podproof_suites.workloads.rollouts import make_ready

UID = "batch.kubernetes.io/controller-uid"
INDEX = "batch.kubernetes.io/job-completion-index"


@cluster_case("workloads/job/selector-is-generated", seconds=2)
def test_a_job_selects_its_pods_by_its_own_uid(cluster):
    """A Job selects by its own UID, and labels its pods with that and with its name."""
    work = cluster.apply(job(template=inert_pod("work")))

    (worker,) = cluster.wait_for_pods(bool, "exist")

    assert work["spec"]["selector"] == {"matchLabels": {UID: uid_of(work)}}
    expected = {UID: uid_of(work), "controller-uid": uid_of(work)}
    expected |= {"batch.kubernetes.io/job-name": "work", "job-name": "work"}
    assert expected.items() <= labels_of(worker).items()


@cluster_case("workloads/job/runs-to-its-completions", seconds=12)
def test_a_job_completes_after_enough_successes(cluster):
    """A Job runs pods until `completions` have succeeded, and keeps them when it is Complete."""
    work = cluster.apply(job(completions=2))

    status = wait_for_end(cluster, work, "Complete")["status"]

    assert (status["succeeded"], status.get("active", 0)) == (2, 0)
    assert status["startTime"] <= status["completionTime"]
    assert [phase_of(worker) for worker in pods_now(cluster)] == ["Succeeded"] * 2
    cluster.wait_for_event(work, "Completed")


@cluster_case("workloads/job/parallelism-limits-the-pods", seconds=5)
def test_a_job_keeps_to_its_parallelism(cluster):
    """No more than `parallelism` pods run, and lowering it removes the least advanced."""
    work = cluster.apply(job(template=inert_pod("work"), completions=3, parallelism=2))
    advanced = cluster.wait_for_pods(bool, "exist")[0]
    make_ready(cluster, advanced)
    wait_for_counts(cluster, work, active=2, ready=1)
    assert len(pods_now(cluster)) == 2

    cluster.patch(work, {"spec": {"parallelism": 1}})

    (kept,) = cluster.wait_for_pods(lambda pods: len(pods) == 1, "be down to one")
    assert uid_of(kept) == uid_of(advanced)


@cluster_case("workloads/job/indexed-pods-know-their-index", seconds=7)
def test_each_pod_of_an_indexed_job_has_its_own_index(cluster):
    """An Indexed Job runs one pod for each index, and tells it which, in name and environment."""
    script = "echo $JOB_COMPLETION_INDEX"
    work = cluster.apply(
        job("work", script, completionMode="Indexed", completions=3, parallelism=3)
    )

    assert wait_for_end(cluster, work, "Complete")["status"]["completedIndexes"] == "0-2"

    workers = sorted(pods_now(cluster), key=name_of)
    assert [cluster.logs(worker) for worker in workers] == ["0\n", "1\n", "2\n"]
    for index, worker in enumerate(workers):
        assert name_of(worker).startswith(f"work-{index}-")
        assert worker["spec"]["hostname"] == f"work-{index}"
        assert worker["metadata"]["annotations"][INDEX] == str(index)


@cluster_case("workloads/job/sidecar-does-not-hold-it-up", needs=(Feature.SIDECARS,), seconds=10)
def test_a_job_completes_although_its_sidecar_never_would(cluster):
    """A Job completes when its main container does, even if the sidecar has to be killed."""
    stubborn = sidecar("proxy", "trap '' TERM; sleep 3600")
    template = pod(
        "work", container(script="true"), init=[stubborn], terminationGracePeriodSeconds=1
    )
    work = cluster.apply(job(template=template, backoffLimit=0))

    wait_for_end(cluster, work, "Complete")

    (worker,) = pods_now(cluster)
    assert dig(container_statuses(worker), "proxy", "state", "terminated", "exitCode") == 137


@cluster_case("workloads/job/suspension-is-not-failure", seconds=5)
def test_a_suspended_job_has_no_pods(cluster):
    """A Job has no pods while it is suspended, and those that it gives up are not failures."""
    work = cluster.apply(job(template=inert_pod("work"), suspend=True))
    seen = cluster.wait_for(work, lambda seen: condition(seen, "Suspended"), "be Suspended")
    assert "startTime" not in seen["status"]
    assert pods_now(cluster) == []

    cluster.patch(work, {"spec": {"suspend": False}})
    resumed = wait_for_counts(cluster, work, active=1)
    assert dig(condition(resumed, "Suspended"), "status") == "False"

    cluster.patch(work, {"spec": {"suspend": True}})
    cluster.wait_for_pods(lambda pods: not pods, "be gone")
    wait_for_counts(cluster, work, active=0)
    cluster.patch(work, {"spec": {"suspend": False}})
    assert "failed" not in wait_for_counts(cluster, work, active=1)["status"]
