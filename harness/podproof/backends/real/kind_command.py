"""The `kind` on the user's path."""

import os
import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from podproof.backends.backend import Say
from podproof.errors import SetupError, UsageError

_INSTALL = (
    "The kind backend needs kind (https://kind.sigs.k8s.io/docs/user/quick-start/) on the PATH, "
    "and a running Docker, Podman or nerdctl."
)
_SECONDS_TO_ANSWER = 30


def clusters() -> list[str]:
    """Also the proof that kind and a container engine work."""
    if not shutil.which("kind"):
        raise SetupError(f"kind is not installed. {_INSTALL}")
    try:
        listed = subprocess.run(
            ["kind", "get", "clusters"], capture_output=True, text=True, timeout=_SECONDS_TO_ANSWER
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SetupError(f"kind does not work: {error}. {_INSTALL}") from None
    if listed.returncode:
        said = listed.stderr.strip()
        raise SetupError(f"kind found no working container engine. {_INSTALL}\nkind said: {said}")
    return listed.stdout.split()


def create(
    name: str, kubeconfig: Path, image: str | None, config: Path | None, say: Say, wait: str = "3m"
) -> None:
    arguments = ["create", "cluster", "--name", name, "--wait", wait]
    arguments += ["--image", image] if image else []
    arguments += ["--config", str(config)] if config else []
    arguments += ["--kubeconfig", str(kubeconfig)]
    _run(arguments, kubeconfig, f"create a cluster from {image or 'its default image'}", say)


def delete(name: str, kubeconfig: Path) -> None:
    arguments = ["delete", "cluster", "--name", name, "--kubeconfig", str(kubeconfig)]
    _run(arguments, kubeconfig, f"delete {name}")


def load_image(name: str, kubeconfig: Path, image: str) -> None:
    try:
        _run(["load", "docker-image", "--name", name, image], kubeconfig, f"load {image}")
    except SetupError as error:
        raise UsageError(str(error)) from None  # One test's problem: the run goes on.


def _run(arguments: Sequence[str], kubeconfig: Path, doing: str, say: Say = lambda _: None) -> None:
    output = []
    # In a session of its own, so that Ctrl-C cannot cut a deletion short.
    with subprocess.Popen(
        ["kind", *arguments],
        env=os.environ | {"KUBECONFIG": str(kubeconfig)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            for line in process.stdout or ():
                output.append(line)
                if line.startswith(" • ") and line.rstrip().endswith("..."):
                    step = (
                        line.replace("≤", "up to").encode("ascii", "ignore").decode().strip(" .\n")
                    )
                    say(f"kind: {step}")
        except BaseException:
            _end(process)
            raise
    if process.returncode:
        raise SetupError(f"kind could not {doing}:\n{''.join(output[-30:]).rstrip()}")


def _end(process: subprocess.Popen[str]) -> None:
    """With its children: an engine client that lived on could create a node after the clean-up."""
    with suppress(ProcessLookupError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
