"""Runs one pod before the cases, to see that pods can run here and how long they take."""

from collections.abc import Callable

from podproof.backends.backend import Say
from podproof.backends.real.preflight import advice, checks, pools
from podproof.cluster import timeouts
from podproof.cluster.driver import Driver
from podproof.cluster.profile.changes import injected
from podproof.cluster.profile.shaping import Profile
from podproof.cluster.waiting import follow
from podproof.errors import SetupError
from podproof.kube.objects import Object, condition, dig, labels_of, name_of, uid_of
from podproof.kube.pods import container_statuses, has_stopped, node_of
from podproof.kube.resources import EVENTS, PODS
from podproof.kube.times import SECOND
from podproof.settings import DEFAULT_WORKLOAD_IMAGE

_IMAGE_PROBLEMS = {"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"}
_SECONDS_FOR_FIRST_PULL = 2 * timeouts.WAIT
_SECONDS_FOR_AN_AUTOSCALER = 12
"""It looks for unschedulable pods every 10 seconds."""
_SECONDS_FOR_A_NEW_NODE = 600
_NODE_IS_COMING = ("TriggeredScaleUp", "Nominated")
_CONTROL_PLANE = "node-role.kubernetes.io/control-plane"
_USUAL_SECONDS = 4
_LARGEST_MEASURED_SCALE = 8


def measure(driver: Driver, namespace: str, profile: Profile, say: Say) -> tuple[str, float]:
    """The node that ran it, and the factor by which waits should grow."""
    node, seconds = _run(driver, namespace, profile, "probe", say)
    if seconds > 2 * _USUAL_SECONDS:  # It may have waited for its image or its node.
        node, seconds = _run(driver, namespace, profile, "probe-again", say)
    return node, round(min(max(1, seconds / _USUAL_SECONDS), _LARGEST_MEASURED_SCALE), 1)


def _run(
    driver: Driver, namespace: str, profile: Profile, name: str, say: Say
) -> tuple[str, float]:
    probe = {"name": "probe", "image": DEFAULT_WORKLOAD_IMAGE, "command": ["sh", "-c", "true"]}
    spec = {"restartPolicy": "Never", "containers": [probe]}
    manifest = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}
    pod = checks.admit(driver, PODS, namespace, profile.shape("pods", manifest))
    began = driver.now()
    if names := injected(spec, pod["spec"]):
        raise SetupError(
            f"admission injects the sidecar {', '.join(names)} into podproof's pods\n"
            "It would change what the cases measure, so opt out of it. The usual ways follow; "
            f"your injector may have its own.\n{advice.to_write(advice.for_injection())}"
        )
    pod = _until_settled(driver, _until_scheduled(driver, pod, say))
    seconds = (driver.now() - began) / SECOND
    driver.http.client.delete(PODS, namespace, name, {"gracePeriodSeconds": 0})
    if dig(_state(pod), "terminated", "exitCode") != 0:
        raise SetupError(_why_it_did_not_run(pod))
    return node_of(pod), seconds


def _until_scheduled(driver: Driver, pod: Object, say: Say) -> Object:
    def obstacle(seen: Object) -> str:
        return "" if node_of(seen) else dig(condition(seen, "PodScheduled"), "message", default="")

    pod = _await(driver, pod, lambda seen: node_of(seen) or obstacle(seen), timeouts.WAIT)
    if reason := obstacle(pod):
        say(f"the pod cannot be scheduled yet: {reason}")
        pod = _await(driver, pod, node_of, _SECONDS_FOR_AN_AUTOSCALER)
    if not node_of(pod) and _is_node_coming(driver, pod):
        say("waiting for a new node")
        pod = _await(driver, pod, node_of, _SECONDS_FOR_A_NEW_NODE)
    elif not node_of(pod) and "node.kubernetes.io/not-ready" in reason:
        pod = _await(driver, pod, node_of, timeouts.WAIT)
    if node_of(pod):
        return pod
    reason = obstacle(pod) or "no scheduler has looked at it"
    remedy = "Choose a pool with --node-selector KEY=VALUE, which tolerates its taints."
    if "taint" in reason:
        workers = [
            n for n in pools.read_nodes(driver.http) or () if _CONTROL_PLANE not in labels_of(n)
        ]
        setting = advice.for_taints(pools.tolerations_for(workers))
        remedy += f" Or tolerate them yourself.\n{advice.to_write(setting)}"
    raise SetupError(f"podproof's pods cannot be scheduled: {reason}\n{remedy}")


def _is_node_coming(driver: Driver, pod: Object) -> bool:
    about_it = f"involvedObject.uid={uid_of(pod)}"
    events = driver.http.client.list(EVENTS, pod["metadata"]["namespace"], fieldSelector=about_it)
    return any(event.get("reason") in _NODE_IS_COMING for event in events["items"])


def _until_settled(driver: Driver, pod: Object) -> Object:
    def is_settled(seen: Object) -> bool:
        reason = dig(_state(seen), "waiting", "reason")
        is_stuck = reason in (*_IMAGE_PROBLEMS, "CreateContainerConfigError")
        return is_stuck or has_stopped(seen)

    return _await(driver, pod, is_settled, _SECONDS_FOR_FIRST_PULL)


def _await(
    driver: Driver, pod: Object, until: Callable[[Object], object], seconds: float
) -> Object:
    _, found = follow(
        driver,
        PODS,
        pod["metadata"]["namespace"],
        lambda seen: uid_of(seen) == uid_of(pod),
        lambda pods: not pods or until(pods[0]),
        seconds,
    )
    if not found:
        raise SetupError(f"something removed the pod {name_of(pod)} before it had run")
    return found[0]


def _state(pod: Object) -> Object:
    return dict(dig(container_statuses(pod), "probe", "state", default={}))


def _why_it_did_not_run(pod: Object) -> str:
    image, waiting = pod["spec"]["containers"][0]["image"], _state(pod).get("waiting", {})
    remedy = "name a busybox image that the nodes can pull with --workload-image"
    if waiting.get("reason") in _IMAGE_PROBLEMS:
        return f"cannot pull {image}\n{waiting.get('message')}\n{remedy}"
    if ended := _state(pod).get("terminated"):
        cause = ended.get("message") or f"exit code {ended['exitCode']} ({ended.get('reason')})"
        return f"{image} cannot run `sh -c true`: {cause}\n{remedy}"
    cause = waiting.get("message") or waiting.get("reason") or pod["status"].get("message")
    return f"a pod of {image} did not run on {node_of(pod)}: {cause or 'its kubelet said nothing'}"
