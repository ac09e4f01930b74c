"""Runs the reference's pod GC every 20 seconds.

A round is shown only the pods that some pass could act on, so a quiet one reads no pod at all.
"""

from podproof.fake.controllers.index import Index
from podproof.fake.reference import pod_gc
from podproof.fake.simulation.world import World
from podproof.kube.objects import Object, is_deleting
from podproof.kube.pods import node_of
from podproof.kube.resources import NODES, PODS


class PodGCLoop:
    def __init__(self, world: World) -> None:
        pods = world.informer(PODS)
        self._clock = world.clock
        self._nodes = world.informer(NODES).objects
        self._by_node = Index(pods, lambda pod: [node_of(pod)])
        self._by_terminated = Index(pods, lambda pod: [pod_gc.is_terminated(pod)])
        self._by_deleting = Index(pods, lambda pod: [is_deleting(pod)])
        self._gc = pod_gc.PodGC(world.clock, world.component("pod-garbage-collector"), self._nodes)
        self._clock.call_later(pod_gc.ROUND_SECONDS, self._tick)

    def run_round(self, threshold: int) -> None:
        self._gc.run_round(self._suspects(threshold), threshold)

    def _tick(self) -> None:
        self._clock.call_later(pod_gc.ROUND_SECONDS, self._tick)
        self.run_round(pod_gc.DEFAULT_THRESHOLD)

    def _suspects(self, threshold: int) -> list[Object]:
        suspects = dict(self._by_deleting[True])
        if len(self._by_terminated[True]) > threshold:
            suspects.update(self._by_terminated[True])
        for node in self._by_node.terms():
            if node and node not in self._nodes:
                suspects.update(self._by_node[node])
        return list(suspects.values())
