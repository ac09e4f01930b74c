"""`pods/log`: whose output it holds, and which part of it a request gets."""

import pytest
from kubernetes import client

from podproof import ApiError
from podproof.cases import cluster_case
from podproof.kube.pods import has_stopped
from podproof_fixtures.pods import container, pod
from podproof_fixtures.scripts import IDLE, SERVE
from podproof_suites.lifecycle.notes import first_run
from podproof_suites.lifecycle.scripted import pre_stop, probe, sharing_pod
from podproof_suites.lifecycle.waits import run_to_end, wait_until_running


def job(cluster, script):
    return run_to_end(cluster, pod("pod", container("app", script), restartPolicy="Never"))


def read_log(cluster, **options):
    api = client.CoreV1Api(cluster.api_client)
    reply = api.read_namespaced_pod_log("pod", cluster.namespace, _preload_content=False, **options)
    return reply.data.decode()


@cluster_case("lifecycle/logs/both-streams")
def test_the_log_has_both_streams(cluster):
    """A finished container's log holds its standard output and its standard error."""
    ended = job(cluster, "echo out; echo err >&2")

    # The two streams are read separately, so their order is not fixed.
    assert sorted(cluster.logs(ended).splitlines()) == ["err", "out"]


@cluster_case("lifecycle/logs/per-container", seconds=8)
def test_each_container_has_its_own_log(cluster):
    """Each container has a log of its own, init containers included."""
    setup, one, two = (container(name, f"echo I am {name}") for name in ("setup", "one", "two"))

    ended = run_to_end(cluster, pod("pod", one, two, init=[setup], restartPolicy="Never"))

    for name in ("setup", "one", "two"):
        assert cluster.logs(ended, name) == f"I am {name}\n"


@cluster_case("lifecycle/logs/previous-run", seconds=9)
def test_a_restart_begins_a_new_log(cluster):
    """A restart begins a new log, and `previous` gives that of the run before."""
    script = first_run("echo first; exit 1", then=f"echo second; touch /tmp/up; {SERVE}")
    app = container("app", script, readinessProbe=probe("test -f /tmp/up"))

    again = cluster.start(sharing_pod(app))

    assert (cluster.logs(again, previous=True), cluster.logs(again)) == ("first\n", "second\n")


@cluster_case("lifecycle/logs/no-previous-run")
def test_previous_needs_a_restart(cluster):
    """Asking for the previous log of a container that never restarted is a bad request."""
    running = cluster.start(pod())

    with pytest.raises(ApiError, match="previous terminated container") as refusal:
        cluster.logs(running, previous=True)

    assert refusal.value.code == 400


@cluster_case("lifecycle/logs/not-before-the-start")
def test_a_waiting_container_has_no_log(cluster):
    """Asking for the log of a container that has yet to start is a bad request."""
    pending = cluster.apply(pod(init=[container("setup", SERVE)]))
    wait_until_running(cluster, pending, "setup")

    with pytest.raises(ApiError, match="waiting to start") as refusal:
        cluster.logs(pending, "app")

    assert refusal.value.code == 400


@cluster_case("lifecycle/logs/tail")
def test_tail_gives_the_last_lines(cluster):
    """tailLines gives the end of the log, and limitBytes the beginning of that."""
    job(cluster, "seq 9")

    assert read_log(cluster, tail_lines=3) == "7\n8\n9\n"
    assert read_log(cluster, tail_lines=3, limit_bytes=4) == "7\n8\n"


@cluster_case("lifecycle/logs/follow-until-the-exit", seconds=9)
def test_following_ends_with_the_container(cluster):
    """A followed log delivers lines as they are written, and ends when the container does."""
    app = container("app", "echo early; sleep 5; echo late; sleep 1")
    created = cluster.apply(pod("pod", app, restartPolicy="Never"))
    cluster.wait_for(created, lambda seen: seen["status"]["phase"] != "Pending", "start")

    assert read_log(cluster, follow=True, _request_timeout=60) == "early\nlate\n"


@cluster_case("lifecycle/logs/without-hook-output", seconds=7)
def test_a_hook_does_not_write_to_the_log(cluster):
    """What a hook prints is not in the container's log."""
    hook = pre_stop("echo from the hook; echo ran > /tmp/hook")
    script = f"trap 'cat /tmp/hook; exit 0' TERM; {IDLE}"
    app = container("app", script, lifecycle=hook)
    # A deleted pod's logs go with its containers, so a deadline stops this one.
    running = cluster.start(pod("pod", app))
    cluster.patch(running, {"spec": {"activeDeadlineSeconds": 1}})
    ended = cluster.wait_for(running, has_stopped, "stop")

    assert cluster.logs(ended) == "ran\n"
