"""One run of a container, from its start to its exit, as the container runtime sees it."""

import shlex
from collections.abc import Callable

from podproof.kube.objects import Object
from podproof.kube.times import timestamp
from podproof.simulation.kubelet.environment import declared_variables, expand, runtime_variables
from podproof.simulation.kubelet.host import Host
from podproof.simulation.kubelet.programs import CHECK, command_line
from podproof.simulation.kubelet.volumes import PodVolumes
from podproof.simulation.shell import Container, FileSystem

_MESSAGE_BYTES = 4096
_FALLBACK_LINES = 80
_FALLBACK_BYTES = 2048


class Instance:
    """Raises MissingSource, before anything runs, if the environment cannot be built."""

    def __init__(
        self,
        host: Host,
        pod: Object,
        spec: Object,
        volumes: PodVolumes,
        record: Callable[[str, str, str], None],
    ) -> None:
        variables = declared_variables(host.world, pod, spec)
        self.spec = spec
        self.id = f"containerd://{host.world.rng.getrandbits(256):064x}"
        self.lines: list[tuple[int, str]] = []
        self._host, self._pod, self._record = host, pod, record
        self._clock = host.world.clock
        self._unfinished_line = ""
        self._assumed: set[str] = set()
        self._may_listen = False
        self._files = FileSystem(volumes.mounts(spec, variables))
        self._container = Container(
            self._clock,
            files=self._files,
            env=runtime_variables(pod) | variables,
            working_dir=spec.get("workingDir", "/"),
            output=self._log,
            assume=self._stand_in,
        )
        self._variables = variables
        self._process = self._container.start(self._expanded(command_line(spec)))
        self.started_at = self.finished_at = self._clock.now
        self.state: Object = {"running": {"startedAt": timestamp(self.started_at)}}
        self.exited = self._clock.spawn(self._await_exit()).done

    @property
    def finished(self) -> bool:
        return "terminated" in self.state

    async def stop(self, timeout: float) -> None:
        if not self.finished:
            self._container.terminate()
        if not await self.exited.wait(timeout):
            self._container.kill()
            await self.exited.wait()

    async def run_hook(self, hook: Object, timeout: float | None) -> bool:
        if "sleep" in hook:
            seconds = hook["sleep"].get("seconds", 0)
            await self._clock.sleep(seconds if timeout is None else min(seconds, timeout))
            return True
        if self.finished:
            return False
        if "exec" not in hook:
            return self._connect(hook) is None
        process = self._container.exec(hook["exec"]["command"])
        return not await process.exited.wait(timeout) or process.exit_code == 0

    async def run_probe(self, probe: Object) -> str | None:
        """Why the probe failed, or None."""
        if "exec" not in probe:
            return self._connect(probe)
        command = self._expanded(probe["exec"]["command"])
        process = self._container.exec(command)
        timeout = probe.get("timeoutSeconds", 1)
        if not await process.exited.wait(timeout):
            process.kill()
            return f'command timed out: "{" ".join(command)}" timed out after {timeout}s'
        return process.output if process.exit_code else None

    def _connect(self, action: Object) -> str | None:
        """There is no network: a shell script never listens, and any other program is taken to."""
        kind = next(key for key in ("httpGet", "tcpSocket", "grpc") if key in action)
        port = action[kind]["port"]
        if not self._may_listen:
            return f"dial tcp {self._pod['status']['podIP']}:{port}: connect: connection refused"
        self._assume(f"{kind} on port {port} succeeds")
        return None

    def _stand_in(self, argv: list[str], in_exec: bool) -> str:
        script, behaviour = CHECK, "exits 0 at once"
        if not in_exec:
            self._may_listen = True
            script, behaviour = self._host.programs.stand_in(self._pod, self.spec)
        # Only the program's name: its arguments may hold a Secret's data.
        self._assume(f"{shlex.quote(argv[0])} {behaviour}")
        return script

    def _assume(self, assumption: str) -> None:
        if assumption not in self._assumed:
            self._assumed.add(assumption)
            self._record("Normal", "Assumed", f"podproof assumes that {assumption}")

    def _expanded(self, argv: list[str]) -> list[str]:
        return [expand(word, self._variables) for word in argv]

    def _log(self, text: str) -> None:
        *lines, self._unfinished_line = (self._unfinished_line + text).split("\n")
        self.lines.extend((self._clock.now, f"{line}\n") for line in lines)

    async def _await_exit(self) -> None:
        await self._process.exited.wait()
        self.finished_at = self._clock.now
        if self._unfinished_line:
            self.lines.append((self.finished_at, self._unfinished_line))
        exit_code = self._process.exit_code
        terminated = {
            "exitCode": exit_code,
            "reason": "Error" if exit_code else "Completed",
            "startedAt": timestamp(self.started_at),
            "finishedAt": timestamp(self.finished_at),
            "containerID": self.id,
        }
        if message := self._termination_message(failed=bool(exit_code)):
            terminated["message"] = message
        self.state = {"terminated": terminated}

    def _termination_message(self, failed: bool) -> str:
        message = self._files.read(self.spec["terminationMessagePath"]) or ""
        if failed and not message and self.spec["terminationMessagePolicy"] != "File":
            return "".join(text for _, text in self.lines[-_FALLBACK_LINES:])[-_FALLBACK_BYTES:]
        return message[-_MESSAGE_BYTES:]
