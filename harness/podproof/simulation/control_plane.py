"""Puts a whole simulated cluster together."""

from dataclasses import dataclass, field

from podproof.kube.objects import Object, uid_of
from podproof.kube.resources import NAMESPACES, PODS
from podproof.simulation.controllers import ControllerManager
from podproof.simulation.kubelet import Kubelet
from podproof.simulation.kubelet.instance import Instance
from podproof.simulation.kubelet.programs import Programs
from podproof.simulation.placement import Usage
from podproof.simulation.scheduler import Scheduler
from podproof.simulation.world import World

_SYSTEM_NAMESPACES = ("default", "kube-node-lease", "kube-public", "kube-system")


@dataclass
class _NoLog:
    lines: list[tuple[int, str]] = field(default_factory=list)
    finished: bool = True


class Simulation:
    def __init__(self, world: World, nodes: int) -> None:
        self.programs = Programs()
        self.controllers = ControllerManager(world)
        usage = Usage(world.informer(PODS))
        Scheduler(world, usage)
        self._kubelets = [Kubelet(world, n + 1, self.programs, usage) for n in range(nodes)]
        world.server.read_log = self._read_log
        for name in _SYSTEM_NAMESPACES:
            namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}
            world.client("kube-apiserver").create(NAMESPACES, "", namespace)

    def _read_log(self, pod: Object, container: str, previous: bool) -> Instance | _NoLog:
        for kubelet in self._kubelets:
            if (worker := kubelet.workers.get(uid_of(pod))) and worker.runners[container].shown:
                runner = worker.runners[container]
                return runner.shown[0 if previous and not runner.waiting else -1]
        return _NoLog()
