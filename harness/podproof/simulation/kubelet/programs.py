"""What stands in for a program that the simulated shell does not know, such as nginx."""

import re
from dataclasses import dataclass

from podproof.kube.objects import Object
from podproof.reference.restarts import should_restart

SERVER = "trap 'exit 0' TERM; sleep infinity & wait"
TASK = "trap 'exit 143' TERM; sleep 1 & wait"
CHECK = "true"

_SHELL_IMAGES = {"alpine", "bash", "busybox", "debian", "ubuntu"}


@dataclass(frozen=True)
class _Given:
    script: str
    image: str | None
    container: str | None

    def fits(self, spec: Object) -> bool:
        images = (None, spec["image"], repository(spec["image"]))
        return self.image in images and self.container in (None, spec["name"])


class Programs:
    def __init__(self) -> None:
        self._given: list[_Given] = []

    def give(self, script: str, image: str | None, container: str | None) -> None:
        self._given.insert(0, _Given(script, image, container))

    def stand_in(self, pod: Object, spec: Object) -> tuple[str, str]:
        """The script for a container's unknown program, and what it does in words."""
        for given in self._given:
            if given.fits(spec):
                return given.script, f"behaves as: {given.script}"
        if should_restart(pod, spec, exit_code=0):
            return SERVER, "runs until SIGTERM and then exits 0"
        return TASK, "exits 0 after a second"


def repository(image: str) -> str:
    return re.sub(r"(:[\w.-]+)?(@.*)?$", "", image)


def command_line(spec: Object) -> list[str]:
    """An image's own entry point is unknown, so the image's name takes its place."""
    command, args = spec.get("command", []), spec.get("args", [])
    if command:
        return [*command, *args]
    if repository(spec["image"]).rpartition("/")[2] in _SHELL_IMAGES:
        return args or ["sh"]
    return [f"<{spec['image'].rpartition('/')[2]}>", *args]
