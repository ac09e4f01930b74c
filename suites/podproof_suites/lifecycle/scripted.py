"""Pods whose containers, probes and hooks keep shared notes and take a cue from the test.

Notes are lines of a file in an emptyDir, so their order is the order of events on the node,
however late or sparsely the kubelet reports. The cue is an annotation that the downward API
turns into a file, so a state lasts until the test has seen it.
"""

from collections.abc import Callable, Sequence
from typing import Any

from podproof import timeouts
from podproof.cluster import Cluster, driver_of, observer_of
from podproof.kube.objects import Object, dig
from podproof.kube.pods import container_statuses, has_stopped, is_ready
from podproof.kube.resources import EVENTS
from podproof.waiting import follow
from podproof_fixtures.pods import pod

_CUE = "podproof.dev/cue"
_CUE_FILE = {"path": "cue", "fieldRef": {"fieldPath": f"metadata.annotations['{_CUE}']"}}
_VOLUMES = [
    {"name": "shared", "emptyDir": {}},
    {"name": "test", "downwardAPI": {"items": [_CUE_FILE]}},
]
_MOUNTS = [{"name": volume["name"], "mountPath": f"/{volume['name']}"} for volume in _VOLUMES]

CUED = "grep -q on /test/cue"
REPORT = "cat /shared/notes > /dev/termination-log"
"""Hands the notes to the test, which reads them with `report` once the container has exited."""


def scripted_pod(
    *containers: Object, init: Sequence[Object] = (), volumes: Sequence[Object] = (), **spec: Any
) -> Object:
    def mounted(container: Object) -> Object:
        return container | {"volumeMounts": [*_MOUNTS, *container.get("volumeMounts", ())]}

    return pod(
        "pod",
        *map(mounted, containers),
        init=[*map(mounted, init)],
        volumes=[*_VOLUMES, *volumes],
        terminationGracePeriodSeconds=2,
        **spec,
    )


def note(word: str) -> str:
    return f"echo {word} >> /shared/notes"


def noted(word: str) -> str:
    return f"grep -q {word} /shared/notes 2> /dev/null"


def until(check: str) -> str:
    return f"until {check}; do sleep 1; done"


def count(counter: str) -> str:
    """Sets `$n` to 1 the first time, 2 the second, and so on across restarts."""
    return f"echo >> /shared/{counter}; n=$(wc -l < /shared/{counter})"


def first_run(script: str, then: str) -> str:
    """`script` must exit. One container of a pod can use this."""
    return f"{count('runs')}; if [ $n = 1 ]; then {script}; fi; {then}"


def run(script: str) -> Object:
    """The action of a hook or a probe."""
    return {"exec": {"command": ["sh", "-c", script]}}


def probe(script: str, **fields: int) -> Object:
    """Its timeout is so long that a loaded node never fails it by being slow."""
    return run(script) | {"periodSeconds": 1, "timeoutSeconds": 30} | fields


def cue(cluster: Cluster, pod: Object, value: str = "on") -> None:
    cluster.patch(pod, {"metadata": {"annotations": {_CUE: value}}})


def status(pod: Object, name: str = "app") -> Object:
    return container_statuses(pod).get(name, {})


def is_running(pod: Object, name: str = "app") -> bool:
    return "running" in status(pod, name).get("state", {})


def waiting_reason(pod: Object, name: str = "app") -> str:
    return str(dig(status(pod, name), "state", "waiting", "reason", default=""))


def report(pod: Object, name: str = "app", state: str = "state") -> list[str]:
    """The lines of a container's termination message."""
    return str(dig(status(pod, name), state, "terminated", "message", default="")).splitlines()


def run_to_end(cluster: Cluster, *containers: Object, **options: Any) -> Object:
    """Run a scripted pod that restarts nothing, and return it in its final phase."""
    __tracebackhide__ = True
    created = cluster.apply(scripted_pod(*containers, restartPolicy="Never", **options))
    return cluster.wait_for(created, has_stopped, "finish")


def wait_until_running(cluster: Cluster, pod: Object, *names: str) -> Object:
    __tracebackhide__ = True
    return cluster.wait_for(
        pod, lambda seen: all(is_running(seen, name) for name in names), f"run {', '.join(names)}"
    )


def wait_for_restart(cluster: Cluster, pod: Object, name: str = "app", times: int = 1) -> Object:
    __tracebackhide__ = True
    return cluster.wait_for(
        pod,
        lambda seen: is_running(seen, name) and status(seen, name)["restartCount"] >= times,
        f"run {name} again, with a restart count of {times}",
    )


def wait_for_reason(cluster: Cluster, pod: Object, reason: str, name: str = "app") -> Object:
    __tracebackhide__ = True
    return cluster.wait_for(
        pod, lambda seen: waiting_reason(seen, name) == reason, f"show {name} waiting in {reason}"
    )


def wait_for_readiness(cluster: Cluster, pod: Object, ready: bool) -> Object:
    __tracebackhide__ = True
    what = "be Ready" if ready else "stop being Ready"
    return cluster.wait_for(pod, lambda seen: is_ready(seen) == ready, what)


def wait_for_complaint(cluster: Cluster, pod: Object, reason: str, text: str) -> Object:
    """The event that says `text`. A loaded node may publish others with the same reason."""
    __tracebackhide__ = True

    def wanted(event: Object) -> bool:
        return event.get("reason") == reason and text in event.get("message", "")

    held, events = follow(
        driver_of(cluster), EVENTS, cluster.namespace, wanted, bool, timeouts.WAIT
    )
    if not held:
        problem = f"waited {timeouts.WAIT:g} s for a {reason} event that says {text!r}"
        raise observer_of(cluster).failure(problem, [cluster.get(pod) or pod])
    return events[0]


def ever(cluster: Cluster, pod: Object, condition: Callable[[Object], object]) -> bool:
    """Whether any version of the pod so far met the condition."""
    return any(map(condition, cluster.timeline(pod).pods))
