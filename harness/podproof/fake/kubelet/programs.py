"""What stands in for a program that the simulated shell does not know, such as nginx.

The script's last word is taken for the container's workload. Any other unknown program, such as
`chmod` on the way there or `curl` in a probe, is taken for a step that succeeds. None of this
applies to busybox, whose programs are known, unless the test gives its workload a script.
"""

import re
import shlex
from dataclasses import dataclass

from podproof.fake.reference.restarts import should_restart
from podproof.fake.shell import Image, UnknownProgram
from podproof.kube.bodies import Container
from podproof.kube.errors import NotSimulated
from podproof.kube.objects import Object

SERVER = "trap 'exit 0' TERM; sleep infinity & wait"
TASK = "trap 'exit 143' TERM; sleep 1 & wait"
STEP = "true"

_SYSTEM_IMAGES = {"alpine", "bash", "debian", "ubuntu"}


@dataclass(frozen=True)
class _Given:
    script: str
    image: str | None
    container: str | None

    def fits(self, spec: Container) -> bool:
        images = (None, spec["image"], _repository(spec["image"]))
        return self.image in images and self.container in (None, spec["name"])


class Programs:
    def __init__(self) -> None:
        self._given: list[_Given] = []

    def give(self, script: str, image: str | None, container: str | None) -> None:
        self._given.insert(0, _Given(script, image, container))

    def has_script_for(self, spec: Container) -> bool:
        return any(given.fits(spec) for given in self._given)

    def stand_in(self, pod: Object, spec: Container, program: UnknownProgram) -> tuple[str, str]:
        """The script for a container's unknown program, and what it does in words."""
        name = _public(spec, program.name) or "a program that the pod's spec does not name"
        is_workload = program.is_last_word and not program.in_exec
        for given in self._given:
            if is_workload and given.fits(spec):
                return given.script, f"{name} behaves as the script given to cluster.assume"
        if program.is_piped:
            feature = f"the output of {name}, which container {spec['name']} reads"
            if is_workload:
                raise NotSimulated(feature, "give it a script with cluster.assume")
            raise NotSimulated(feature)
        if not is_workload:
            return STEP, f"{name} exits 0 at once"
        if should_restart(pod, spec, exit_code=0):
            return SERVER, f"{name} runs until SIGTERM and then exits 0"
        return TASK, f"{name} exits 0 after a second"


def directory_assumption(spec: Container, path: str) -> str:
    if name := _public(spec, path):
        return f"the image has the directory {name}"
    return "the image has a directory that the pod's spec does not name"


def image_of(spec: Container) -> Image:
    name = _repository(spec["image"]).rpartition("/")[2]
    if name == "busybox":
        return Image.BUSYBOX
    return Image.SYSTEM if name in _SYSTEM_IMAGES else Image.APPLICATION


def _public(spec: Container, word: str) -> str | None:
    """Only words of the pod's spec are repeated: any others may be a Secret's data."""
    return shlex.quote(word) if word in repr((spec, command_line(spec))) else None


def _repository(image: str) -> str:
    return re.sub(r"(:[\w.-]+)?(@.*)?$", "", image)


def command_line(spec: Container) -> list[str]:
    """An image's own entry point is unknown, so the image's name takes its place."""
    command, args = spec.get("command", []), spec.get("args", [])
    if command:
        return [*command, *args]
    if image_of(spec) is not Image.APPLICATION:
        return args or ["sh"]
    return [f"<{spec['image'].rpartition('/')[2]}>", *args]
