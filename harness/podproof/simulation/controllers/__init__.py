"""The control loops of the fake cluster. Each wakes on a change and reads only what it concerns."""

from podproof.kube.resources import REPLICA_SETS, REPLICATION_CONTROLLERS
from podproof.simulation.controllers.definitions import DefinitionController
from podproof.simulation.controllers.deployments import DeploymentLoop
from podproof.simulation.controllers.jobs import JobLoop
from podproof.simulation.controllers.namespaces import NamespaceDefaults, NamespaceDeleter
from podproof.simulation.controllers.node_health import NodeHealth
from podproof.simulation.controllers.node_taints import NodeTaints
from podproof.simulation.controllers.owners import OwnerCollector
from podproof.simulation.controllers.pod_gc import PodGCLoop
from podproof.simulation.controllers.replicas import ReplicaLoop
from podproof.simulation.controllers.taint_eviction import TaintEviction
from podproof.simulation.world import World

__all__ = ["ControllerManager"]


class ControllerManager:
    """Starts every loop. They live on in the world's informers and timers."""

    def __init__(self, world: World) -> None:
        NamespaceDefaults(world)
        NamespaceDeleter(world)
        DefinitionController(world)
        self.node_health = NodeHealth(world)
        NodeTaints(world)
        TaintEviction(world)
        OwnerCollector(world)
        replica_sets = ReplicaLoop(world, REPLICA_SETS, "replicaset-controller")
        DeploymentLoop(world, replica_sets.families)
        JobLoop(world)
        ReplicaLoop(world, REPLICATION_CONTROLLERS, "replication-controller")
        self._pod_gc = PodGCLoop(world)

    def collect_terminated_pods(self, threshold: int) -> None:
        """Run one round of pod GC now, as if `--terminated-pod-gc-threshold` were `threshold`."""
        self._pod_gc.run_round(threshold)
