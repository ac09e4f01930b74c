"""Which pods stand behind a Service, as its EndpointSlices and its Endpoints list them."""

import json
from collections import defaultdict
from collections.abc import Iterable

from podproof.kube.objects import Object, dig, is_deleting, labels_of, name_of, namespace_of, uid_of
from podproof.kube.pods import is_finished, is_ready, node_of, regular_containers, sidecars

_MOST_IN_A_SLICE = 100


def labels_for(service: Object) -> dict[str, str]:
    is_headless = service["spec"].get("clusterIP") == "None"
    return labels_of(service) | ({"service.kubernetes.io/headless": ""} if is_headless else {})


def slices(service: Object, pods: Iterable[Object]) -> list[Object]:
    """The content of each. A Service with no pods still has one."""
    by_ports = defaultdict(list)
    for pod in filter(_has_an_address, pods):
        conditions = {
            "ready": _is_published(service, pod),
            "serving": is_ready(pod),
            "terminating": is_deleting(pod),
        }
        entry = {"addresses": [pod["status"]["podIP"]], "conditions": conditions}
        ports = [{"name": ""} | port for port in _ports(service, pod)]
        by_ports[json.dumps(ports)].append(entry | _whereabouts(service, pod))
    return [
        {"ports": json.loads(ports), "endpoints": listed[start : start + _MOST_IN_A_SLICE]}
        for ports, listed in by_ports.items()
        for start in range(0, len(listed), _MOST_IN_A_SLICE)
    ] or [{"ports": [], "endpoints": []}]


def subsets(service: Object, pods: Iterable[Object]) -> list[Object]:
    """Ports that have the same addresses share a subset."""
    by_port: defaultdict[str, defaultdict[str, list[Object]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for pod in filter(_has_an_address, pods):
        if is_deleting(pod) and not _is_published(service, pod):
            continue
        address = {"ip": pod["status"]["podIP"]} | _whereabouts(service, pod)
        side = "addresses" if _is_published(service, pod) else "notReadyAddresses"
        for port in _ports(service, pod) if "ports" in service["spec"] else [{}]:
            by_port[json.dumps(port)][side].append(address)
    shared = defaultdict(list)
    for port_text, addresses in by_port.items():
        shared[json.dumps(addresses)].append(json.loads(port_text))
    return [
        json.loads(text) | ({"ports": ports} if any(ports) else {})
        for text, ports in shared.items()
    ]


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
