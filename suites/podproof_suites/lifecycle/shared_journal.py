"""A file that a pod's containers and hooks append to, which gives their order without a clock.

A container copies it to its termination message as it exits, so the last one reports it whole.
"""

from typing import Any

from podproof.kube.objects import Object, dig
from podproof.kube.pods import container_statuses, init_containers, regular_containers
from podproof_fixtures.pods import pod
from podproof_fixtures.scripts import IDLE

PUBLISH = "cat /shared/journal >> /dev/termination-log"


def sharing_pod(*containers: Object, **fields: Any) -> Object:
    """A held pod with one emptyDir, which containers with no mounts of their own get at /shared."""
    built = pod("pod", *containers, held=True, **fields)
    built["spec"]["volumes"] = [{"name": "shared", "emptyDir": {}}]
    for spec in init_containers(built) + regular_containers(built):
        spec.setdefault("volumeMounts", [{"name": "shared", "mountPath": "/shared"}])
    return built


def write(line: str) -> str:
    return f'echo "{line}" >> /shared/journal'


def await_line(line: str) -> str:
    """Gives up after 20 s, so that a wrong order shows in the journal and not as a hang."""
    written = f'grep -qx "{line}" /shared/journal 2>/dev/null'
    return f"for i in $(seq 40); do {written} && break; sleep 0.5; done"


def signs_off(name: str, meanwhile: str = "true") -> str:
    """On SIGTERM: writes `NAME SIGTERM`, runs `meanwhile`, writes `NAME exits` and exits 0."""
    steps = [write(f"{name} SIGTERM"), meanwhile, write(f"{name} exits"), PUBLISH, "exit 0"]
    return f"trap '{'; '.join(steps)}' TERM; {IDLE}"


def journal_of(ended: Object) -> list[str]:
    statuses = container_statuses(ended).values()
    messages = [dig(s, "state", "terminated", "message", default="") for s in statuses]
    return str(max(messages, key=len)).splitlines()
