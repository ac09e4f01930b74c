"""Puts a whole simulated cluster together."""

from dataclasses import dataclass, field

from podproof.fake.apiserver import CannotExec
from podproof.fake.controllers import ControllerManager
from podproof.fake.kubelet import Kubelet
from podproof.fake.kubelet.instance import Instance
from podproof.fake.kubelet.programs import Programs
from podproof.fake.kubelet.service_links import ServiceLinks
from podproof.fake.scheduler.binding import Scheduler
from podproof.fake.scheduler.placement import Usage
from podproof.fake.shell import CannotRun, Command
from podproof.fake.simulation.world import World
from podproof.kube.errors import ApiError
from podproof.kube.objects import Object, key_of, uid_of
from podproof.kube.pods import node_of
from podproof.kube.resources import NAMESPACES, PODS, SERVICES

_SYSTEM_NAMESPACES = ("default", "kube-node-lease", "kube-public", "kube-system")
_EXEC_FAILED = (
    "Internal error occurred: error executing command in container: failed to exec in container: "
    "failed to start exec: OCI runtime exec failed: exec failed"
)


@dataclass
class _NoLog:
    lines: list[tuple[int, str]] = field(default_factory=list)
    finished: bool = True


@dataclass(frozen=True)
class _ServedLog:
    """A reader that is following it gets nothing more once the node is lost."""

    kubelet: Kubelet
    instance: Instance

    @property
    def lines(self) -> list[tuple[int, str]]:
        lines, end = self.instance.lines, self.kubelet.cut_off_at
        return lines if end is None else [line for line in lines if line[0] <= end]

    @property
    def finished(self) -> bool:
        return self.instance.finished or self.kubelet.cut_off_at is not None


class Simulation:
    def __init__(self, world: World, nodes: int) -> None:
        self.programs = Programs()
        self.controllers = ControllerManager(world)
        usage = Usage(world.informer(PODS))
        Scheduler(world, usage)
        links = ServiceLinks(world.informer(SERVICES))
        self._kubelets = [Kubelet(world, n + 1, self.programs, links, usage) for n in range(nodes)]
        for kubelet in self._kubelets:
            self.controllers.node_health.kubelet_started(kubelet.host.name)
        world.server.read_log = self._read_log
        world.server.run_commands_with(self._run_command)
        for name in _SYSTEM_NAMESPACES:
            namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}
            world.client("kube-apiserver").create(NAMESPACES, "", namespace)

    def end_container(self, pod_uid: str, name: str, exit_code: int, reason: str) -> None:
        running = self._running_in(pod_uid)
        name = name or (next(iter(running)) if len(running) == 1 else "")
        if name not in running:
            choices = ", ".join(running) or "it has none; pass the pod that the cluster returned"
            raise ValueError(f"name one of the pod's running containers: {choices}")
        running[name].end(exit_code, reason)

    def kubelet_of(self, node: str) -> Kubelet:
        kubelets = {kubelet.host.name: kubelet for kubelet in self._kubelets}
        if node not in kubelets:
            raise ValueError(
                f"no node {node!r}; the nodes with a kubelet are: {', '.join(kubelets)}"
            )
        return kubelets[node]

    def lose_node(self, name: str) -> None:
        self.kubelet_of(name).cut_off()
        self.controllers.node_health.kubelet_lost(name)

    def _running_in(self, pod_uid: str) -> dict[str, Instance]:
        workers = [k.workers[pod_uid] for k in self._kubelets if pod_uid in k.workers]
        return {
            runner.name: runner.instance
            for worker in workers
            for runner in worker.runners.values()
            if runner.instance and not runner.instance.finished
        }

    def _run_command(self, pod: Object, container: str, words: list[str]) -> Command:
        if any(k.cut_off_at is not None and k.host.name == node_of(pod) for k in self._kubelets):
            raise CannotExec("error dialing backend: connect: no route to host")
        if not (instance := self._running_in(uid_of(pod)).get(container)):
            raise CannotExec(f'unable to upgrade connection: container not found ("{container}")')
        if not words:
            raise CannotExec(f"{_EXEC_FAILED}: args must not be empty: unknown")
        try:
            return instance.command(words)
        except CannotRun as problem:
            raise CannotExec(f"{_EXEC_FAILED}: {problem}: unknown") from None

    def _read_log(self, pod: Object, container: str, previous: bool) -> _ServedLog | _NoLog:
        for kubelet in self._kubelets:
            if kubelet.cut_off_at is not None and kubelet.host.name == node_of(pod):
                address = f"{kubelet.host.ip}:10250"
                url = f"https://{address}/containerLogs/{key_of(pod)}/{container}"
                raise ApiError(
                    500, "", f'Get "{url}": dial tcp {address}: connect: no route to host'
                )
            worker = kubelet.workers.get(uid_of(pod))
            if worker and (runner := worker.runners.get(container)) and runner.shown:
                is_waiting = "waiting" in worker.status_of(container)["state"]
                seen = runner.shown[0 if previous and not is_waiting else -1]
                return _ServedLog(kubelet, seen.instance)
        return _NoLog()
