"""Images that cannot be had, and what changing a container's image does.

A cluster is only known to have the workload image, so a change goes to a name that cannot run
and then back.
"""

from podproof.cases import cluster_case
from podproof.kube.objects import dig
from podproof.kube.pods import phase_of
from podproof_fixtures.pods import IMAGE, container
from podproof_suites.lifecycle.notes import until
from podproof_suites.lifecycle.scripted import CUED, cue, scripted_pod
from podproof_suites.lifecycle.statuses import is_running, status, waiting_reason
from podproof_suites.lifecycle.waits import (
    wait_for_readiness,
    wait_for_reason,
    wait_for_restart,
    wait_until_running,
)

UNREACHABLE = "registry.podproof.invalid/absent:1"
MALFORMED = "Not::an-image"


def set_image(cluster, pod, name, image, group="containers"):
    cluster.patch(pod, {"spec": {group: [{"name": name, "image": image}]}})


@cluster_case("lifecycle/image/failed-pull-backs-off", seconds=30)
def test_a_failed_pull_is_retried_with_back_off(cluster):
    """A failed pull leads to ImagePullBackOff, and the pod stays Pending even under Never."""
    created = cluster.apply(scripted_pod(container(image=UNREACHABLE), restartPolicy="Never"))

    waiting = wait_for_reason(cluster, created, "ImagePullBackOff")

    assert UNREACHABLE in status(waiting)["state"]["waiting"]["message"]
    assert (phase_of(waiting), status(waiting)["restartCount"]) == ("Pending", 0)
    assert cluster.wait_for_event(created, "Failed")["type"] == "Warning"


@cluster_case("lifecycle/image/pull-policy-never")
def test_an_absent_image_is_not_pulled_under_never(cluster):
    """With imagePullPolicy Never, a container whose image is absent waits in ErrImageNeverPull."""
    created = cluster.apply(scripted_pod(container(image=UNREACHABLE, imagePullPolicy="Never")))

    assert phase_of(wait_for_reason(cluster, created, "ErrImageNeverPull")) == "Pending"


@cluster_case("lifecycle/image/malformed-name-can-be-corrected", seconds=8)
def test_a_pod_runs_once_its_image_is_corrected(cluster):
    """A malformed image name gives InvalidImageName, and correcting it is not a restart."""
    app = container(image=MALFORMED, imagePullPolicy="IfNotPresent")
    created = cluster.apply(scripted_pod(app))
    wait_for_reason(cluster, created, "InvalidImageName")

    set_image(cluster, created, "app", IMAGE)

    assert status(wait_for_readiness(cluster, created, True))["restartCount"] == 0


@cluster_case("lifecycle/image/init-container-holds-back-the-rest")
def test_an_init_container_without_an_image_holds_back_the_rest(cluster):
    """An init container whose image cannot be had is not skipped, and does not fail the pod."""
    init = container("init", image=UNREACHABLE, imagePullPolicy="Never")
    created = cluster.apply(scripted_pod(container(), init=[init], restartPolicy="Never"))

    failure = cluster.wait_for_event(created, "ErrImageNeverPull")
    cluster.wait_for(failure, lambda event: event["count"] >= 2, "be repeated")

    waiting = wait_for_reason(cluster, created, "ErrImageNeverPull", "init")
    assert (phase_of(waiting), waiting_reason(waiting)) == ("Pending", "PodInitializing")


@cluster_case("lifecycle/image/update-restarts-the-container", seconds=12)
def test_changing_an_image_restarts_that_container(cluster):
    """Changing a running container's image stops it and starts it anew, and only it."""
    running = cluster.start(scripted_pod(container(), container("neighbour")))

    set_image(cluster, running, "app", MALFORMED)
    assert "definition changed" in cluster.wait_for_event(running, "Killing")["message"]
    cluster.wait_for(running, lambda seen: not is_running(seen), "stop app")
    set_image(cluster, running, "app", IMAGE)

    restarted = wait_for_restart(cluster, running)
    assert [status(restarted, name)["restartCount"] for name in ("app", "neighbour")] == [1, 0]


@cluster_case("lifecycle/image/update-spares-running-init", seconds=10)
def test_changing_an_image_leaves_a_running_init_container_alone(cluster):
    """An init container that is running when its image changes runs on to completion."""
    init = container("init", f"{until(CUED)}; sleep 4")
    created = cluster.apply(scripted_pod(container(), init=[init]))
    wait_until_running(cluster, created, "init")

    set_image(cluster, created, "init", MALFORMED, "initContainers")
    cue(cluster, created)

    completed = status(wait_for_readiness(cluster, created, True), "init")
    assert (dig(completed, "state", "terminated", "exitCode"), completed["restartCount"]) == (0, 0)
