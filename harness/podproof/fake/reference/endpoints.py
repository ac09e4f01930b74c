"""Which pods stand behind a Service, as its EndpointSlices and its Endpoints list them."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from podproof.kube.objects import Object, dig, is_deleting, labels_of, name_of, namespace_of, uid_of
from podproof.kube.pods import is_finished, is_ready, node_of, regular_containers, sidecars

_MOST_IN_A_SLICE = 100


def labels_for(service: Object) -> dict[str, str]:
    is_headless = service["spec"].get("clusterIP") == "None"
    return labels_of(service) | ({"service.kubernetes.io/headless": ""} if is_headless else {})


class Member(NamedTuple):
    """One pod, as each kind lists it. Ports are JSON text, by which pods are grouped."""

    endpoint: Object
    slice_ports: str
    address: Object
    side: str
    subset_ports: list[str]


def member(service: Object, pod: Object) -> Member | None:
    if not _has_an_address(pod):
        return None
    ip, is_published = pod["status"]["podIP"], _is_published(service, pod)
    ports, whereabouts = _ports(service, pod), _whereabouts(service, pod)
    conditions = {"ready": is_published, "serving": is_ready(pod), "terminating": is_deleting(pod)}
    subset_ports = ports if "ports" in service["spec"] else [{}]
    return Member(
        {"addresses": [ip], "conditions": conditions} | whereabouts,
        json.dumps([{"name": ""} | port for port in ports]),
        {"ip": ip} | whereabouts,
        "addresses" if is_published else "notReadyAddresses",
        list(map(json.dumps, subset_ports)) if is_published or not is_deleting(pod) else [],
    )


def slices(members: Iterable[Member]) -> list[Object]:
    """The content of each. A Service with no pods still has one."""
    by_ports = defaultdict(list)
    for each in members:
        by_ports[each.slice_ports].append(each.endpoint)
    return [
        {"ports": json.loads(ports), "endpoints": listed[start : start + _MOST_IN_A_SLICE]}
        for ports, listed in by_ports.items()
        for start in range(0, len(listed), _MOST_IN_A_SLICE)
    ] or [{"ports": [], "endpoints": []}]


def subsets(members: Iterable[Member]) -> list[Object]:
    """Ports that have the same addresses share a subset."""
    by_port: defaultdict[str, defaultdict[str, list[Object]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for each in members:
        for port in each.subset_ports:
            by_port[port][each.side].append(each.address)
    found: list[Object] = []
    while by_port:
        addresses = next(iter(by_port.values()))
        alike = [port for port, others in by_port.items() if others == addresses]
        ports = list(map(json.loads, alike))
        found.append(dict(addresses) | ({"ports": ports} if any(ports) else {}))
        for port in alike:
            del by_port[port]
    return found


def _has_an_address(pod: Object) -> bool:
    return "podIP" in pod["status"] and not is_finished(pod)


def _is_published(service: Object, pod: Object) -> bool:
    regardless = bool(service["spec"].get("publishNotReadyAddresses"))
    return regardless or (is_ready(pod) and not is_deleting(pod))


def _whereabouts(service: Object, pod: Object) -> Object:
    target = {
        "kind": "Pod",
        "namespace": namespace_of(pod),
        "name": name_of(pod),
        "uid": uid_of(pod),
    }
    hostname = pod["spec"].get("subdomain") == name_of(service) and dig(pod, "spec", "hostname")
    found = {"hostname": hostname, "nodeName": node_of(pod), "targetRef": target}
    return {name: value for name, value in found.items() if value}


def _ports(service: Object, pod: Object) -> list[Object]:
    """Without those whose name the pod does not declare."""
    declared = {
        (port.get("name"), port["protocol"]): port["containerPort"]
        for container in reversed(regular_containers(pod) + sidecars(pod))
        for port in container.get("ports", ())
    }
    found = []
    for port in service["spec"].get("ports", ()):
        target = port["targetPort"]
        if (
            number := declared.get((target, port["protocol"]))
            if isinstance(target, str)
            else target
        ):
            kept = {key: port[key] for key in ("name", "protocol", "appProtocol") if key in port}
            found.append(kept | {"port": number})
    return found
