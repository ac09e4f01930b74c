"""What holds in every version of every pod that a kubelet runs, whatever a case is about."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from podproof.cluster.timeline.moments import Version
from podproof.kube.bodies import Container, ContainerStatus
from podproof.kube.objects import Object, condition_is_true, dig
from podproof.kube.pods import (
    container_statuses,
    init_containers,
    is_finished,
    is_ready,
    is_sidecar,
    phase_of,
    regular_containers,
)


def violations(history: Sequence[Version]) -> list[str]:
    # Only a kubelet sets hostIP. A status that a test wrote may break any rule it likes.
    pods = [version.pod for version in history if dig(version.pod, "status", "hostIP")]
    passed: set[str] = set()
    found = [problem for pod in pods for problem in _within(pod, passed)]
    found += [problem for before, after in pairwise(pods) for problem in _between(before, after)]
    return list(dict.fromkeys(found))


def _within(pod: Object, passed: set[str]) -> Iterator[str]:
    """`passed` gathers the init containers that have let others start: a reboot reruns them."""
    if is_ready(pod) and not condition_is_true(pod, "ContainersReady"):
        yield "Ready was True while ContainersReady was not"
    statuses = container_statuses(pod)
    inits = init_containers(pod)
    names = [container["name"] for container in inits + regular_containers(pod)]
    for index, init in enumerate(inits):
        if _has_let_others_start(init, statuses.get(init["name"], {})):
            passed.add(init["name"])
        elif not (init["name"] in passed and dig(statuses, init["name"], "restartCount")):
            for name in names[index + 1 :]:
                if _has_run(statuses.get(name, {})):
                    yield f"{name} ran before the init container {init['name']} let it"


def _between(before: Object, after: Object) -> Iterator[str]:
    if is_finished(before) and phase_of(after) != phase_of(before):
        yield f"the final phase {phase_of(before)} changed to {phase_of(after)}"
    statuses = container_statuses(after)
    for name, status in container_statuses(before).items():
        was, now = status["restartCount"], dig(statuses, name, "restartCount", default=0)
        if now < was:
            yield f"the restart count of {name} went back from {was} to {now}"
    times = _transition_times(after)
    for kind, then in _transition_times(before).items():
        if times.get(kind, then) < then:
            yield f"the transition time of {kind} went back from {then} to {times[kind]}"


def _has_let_others_start(init: Container, status: ContainerStatus) -> bool:
    if is_sidecar(init):
        return _has_run(status)  # It may have crashed since.
    return bool(dig(status, "state", "terminated", "exitCode") == 0)


def _has_run(status: ContainerStatus) -> bool:
    """A container that a deletion overtook is reported as terminated, but with no start."""
    states = [*status.get("state", {}).values(), *status.get("lastState", {}).values()]
    return any(dig(state, "startedAt") for state in states)


def _transition_times(pod: Object) -> dict[str, str]:
    conditions = dig(pod, "status", "conditions", default=())
    return {c["type"]: c["lastTransitionTime"] for c in conditions if c.get("lastTransitionTime")}
