"""The rules that place a pod by where other pods are: affinity, anti-affinity and spread."""

from collections import Counter
from collections.abc import Callable, Iterable

from podproof.fake.apiserver import Change
from podproof.fake.scheduler import placement
from podproof.fake.scheduler.placement import REQUIRED
from podproof.fake.simulation.world import World
from podproof.kube.labels import Selector
from podproof.kube.objects import Object, dig, is_deleting, key_of, labels_of, namespace_of
from podproof.kube.pods import is_finished, node_of
from podproof.kube.resources import NAMESPACES, NODES, PODS

_UNEVEN = "node(s) didn't match pod topology spread constraints"


class Neighbours:
    def __init__(self, world: World) -> None:
        self._pods, self._nodes = world.informer(PODS).objects, world.informer(NODES).objects
        self._namespaces = world.informer(NAMESPACES).objects
        self._aloof: set[str] = set()  # The bound pods that keep others away.
        world.informer(PODS).on_change(self._on_pod)

    def matter_to(self, pod: Object) -> bool:
        return bool(self._aloof or _terms(pod, "podAffinity") or _repels(pod) or _spreads(pod))

    def objections(
        self, pod: Object, node: Object, stays: Callable[[Object], bool] = lambda other: True
    ) -> list[str]:
        """As if only the pods of which `stays` holds were there."""
        if not self.matter_to(pod):
            return []
        has_own_rules = _terms(pod, "podAffinity") or _repels(pod) or _spreads(pod)
        known = self._pods.values() if has_own_rules else map(self._pods.__getitem__, self._aloof)
        others = [o for o in known if node_of(o) in self._nodes and not is_finished(o) and stays(o)]
        if any(spread["topologyKey"] not in labels_of(node) for spread in _spreads(pod)):
            return [f"{_UNEVEN} (missing required label)"]
        if any(self._skew(pod, node, s, others) > s["maxSkew"] for s in _spreads(pod)):
            return [_UNEVEN]
        if not self._has_company(pod, node, others):
            return ["node(s) didn't match pod affinity rules"]
        for term in _repels(pod):
            if any(self._is_near(o, node, term) and self._selects(pod, term, o) for o in others):
                return ["node(s) didn't match pod anti-affinity rules"]
        for other in others:
            if any(
                self._is_near(other, node, t) and self._selects(other, t, pod)
                for t in _repels(other)
            ):
                return ["node(s) didn't satisfy existing pods anti-affinity rules"]
        return []

    def _on_pod(self, change: Change) -> None:
        pod = change.object
        if "affinity" in pod["spec"]:
            self._aloof.discard(key_of(pod))
            if change.type != "DELETED" and node_of(pod) and _repels(pod):
                self._aloof.add(key_of(pod))

    def _has_company(self, pod: Object, node: Object, others: Iterable[Object]) -> bool:
        """The first of a group that seeks its own kind may go anywhere."""
        terms = _terms(pod, "podAffinity")
        if any(term["topologyKey"] not in labels_of(node) for term in terms):
            return False
        sought = [o for o in others if all(self._selects(pod, term, o) for term in terms)]
        if not sought:
            return all(self._selects(pod, term, pod) for term in terms)
        return all(any(self._is_near(other, node, term) for other in sought) for term in terms)

    def _is_near(self, other: Object, node: Object, term: Object) -> bool:
        here, there = (
            labels_of(n).get(term["topologyKey"]) for n in (node, self._nodes[node_of(other)])
        )
        return here is not None and here == there

    def _selects(self, owner: Object, term: Object, pod: Object) -> bool:
        namespace, listed = namespace_of(pod), term.get("namespaces", [])
        if "namespaceSelector" in term:
            home = self._namespaces.get(namespace, {"metadata": {}})
            is_there = namespace in listed or _matches(term["namespaceSelector"], home)
        else:
            is_there = namespace in (listed or [namespace_of(owner)])
        return is_there and _matches(term.get("labelSelector"), pod)

    def _skew(self, pod: Object, node: Object, spread: Object, others: Iterable[Object]) -> int:
        key, selector = spread["topologyKey"], spread.get("labelSelector")
        domains = {
            name: labels_of(each)[key]
            for name, each in self._nodes.items()
            if _counts_for_spread(pod, each, spread)
        }
        counts = Counter(dict.fromkeys(domains.values(), 0))
        for other in others:
            is_kin = namespace_of(other) == namespace_of(pod) and _matches(selector or None, other)
            if is_kin and node_of(other) in domains and not is_deleting(other):
                counts[domains[node_of(other)]] += 1
        least = min(counts.values()) if len(counts) >= spread.get("minDomains", 1) else 0
        return counts[labels_of(node)[key]] + _matches(selector, pod) - least


def _terms(pod: Object, kind: str) -> list[Object]:
    return dig(pod["spec"], "affinity", kind, REQUIRED) or []


def _repels(pod: Object) -> list[Object]:
    return _terms(pod, "podAntiAffinity")


def _spreads(pod: Object) -> list[Object]:
    constraints = pod["spec"].get("topologySpreadConstraints", ())
    return [each for each in constraints if each["whenUnsatisfiable"] == "DoNotSchedule"]


def _matches(selector: Object | None, obj: Object) -> bool:
    return selector is not None and Selector.from_object(selector).matches(labels_of(obj))


def _counts_for_spread(pod: Object, node: Object, spread: Object) -> bool:
    return (
        all(each["topologyKey"] in labels_of(node) for each in _spreads(pod))
        and (spread.get("nodeAffinityPolicy") == "Ignore" or placement.matches_affinity(pod, node))
        and (spread.get("nodeTaintsPolicy") != "Honor" or not placement.is_repelled(pod, node))
    )
