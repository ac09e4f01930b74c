"""Services. They get an address and node ports, but nothing routes to them."""

from collections.abc import Collection
from ipaddress import IPv4Address, IPv4Network

from podproof.fake.apiserver import statuses
from podproof.fake.apiserver.kinds.common import OBJECTS, STATUS, fields_at
from podproof.fake.apiserver.strategy import State, Strategy
from podproof.fake.apiserver.validation import names, problems
from podproof.fake.apiserver.validation import services as rules
from podproof.fake.apiserver.validation.problems import Problems
from podproof.kube.objects import Object, key_of, name_of
from podproof.kube.resources import SERVICES

_NETWORK = IPv4Network("10.96.0.0/16")
# The first addresses and ports of each range are left for those who choose their own.
_FREE_ADDRESSES = range(int(_NETWORK[257]), int(_NETWORK[-1]))
_NODE_PORTS = range(30000, 32768)
_FREE_NODE_PORTS = _NODE_PORTS[86:]
_ADDRESSING = ("clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy")


def _allocate(state: State, service: Object, old: Object | None) -> None:
    spec = service["spec"] = dict(service["spec"])
    before = old["spec"] if old else {}
    if spec["type"] == "ExternalName":
        for name in _ADDRESSING:
            if spec.get(name) == before.get(name):
                spec.pop(name, None)
        return
    is_bare = spec.get("clusterIP") == "None" and "selector" not in spec
    needs_both = spec.get("ipFamilyPolicy") == "RequireDualStack" and not is_bare
    if needs_both or "IPv6" in spec.get("ipFamilies", ()):
        raise statuses.not_simulated("IPv6 Services")
    stored = state.store.snapshot(SERVICES, "", state.store.revision)
    others = [other["spec"] for other in stored if key_of(other) != key_of(service)]
    taken = {other.get("clusterIP") for other in others}
    address = spec.get("clusterIP") or before.get("clusterIP") or spec.get("clusterIPs", [""])[0]
    if not address:
        while (address := str(IPv4Address(state.rng.choice(_FREE_ADDRESSES)))) in taken:
            pass
    elif address not in ("None", before.get("clusterIP")):
        problems.check(SERVICES, name_of(service), _chosen_address(address, taken))
    spec |= {"clusterIP": address, "clusterIPs": [address], "ipFamilies": ["IPv4"]}
    spec.setdefault("ipFamilyPolicy", "RequireDualStack" if is_bare else "SingleStack")
    if "ports" in spec:
        used = {port.get("nodePort") for other in others for port in other.get("ports", ())}
        spec["ports"] = _with_node_ports(state, service, before, used)


def _chosen_address(address: str, taken: Collection[str]) -> Problems:
    if found := problems.well_formed("spec.clusterIPs[0]", address, names.ip_address):
        return found
    why = "provided IP is already allocated" if address in taken else ""
    if not address.startswith("10.96."):
        why = f"the provided IP ({address}) is not in the valid range. "
        why += f"The range of valid IPs is {_NETWORK}"
    why = why and f"failed to allocate IP {address}: {why}"
    return [problems.invalid("spec.clusterIPs", [address], why)] if why else ()


def _with_node_ports(state: State, service: Object, before: Object, used: set[int]) -> list[Object]:
    spec, ports = service["spec"], [dict(port) for port in service["spec"]["ports"]]
    held = {port.get("name"): port.get("nodePort") for port in before.get("ports", ())}
    if spec["type"] == "ClusterIP":
        for port in ports:
            if port.get("nodePort") in held.values():
                port.pop("nodePort", None)
        return ports
    for index, port in enumerate(ports):
        number = port.get("nodePort") or held.get(port.get("name"))
        # One port may be listed for several protocols, with one node port for them all.
        taken = used | {p.get("nodePort") for p in ports[:index] if p["port"] != port["port"]}
        if number and (number in taken or number not in _NODE_PORTS):
            outside = "not in the valid range. The range of valid ports is 30000-32767"
            why = f"provided port is {'already allocated' if number in taken else outside}"
            problem = problems.invalid(f"spec.ports[{index}].nodePort", number, why)
            problems.check(SERVICES, name_of(service), [problem])
        if not number and spec.get("allocateLoadBalancerNodePorts", True):
            busy = used | {other.get("nodePort") for other in ports} | set(held.values())
            if not (free := [number for number in _FREE_NODE_PORTS if number not in busy]):
                raise statuses.unclassified("failed to allocate a nodePort: range is full")
            number = state.rng.choice(free)
        if number:
            port["nodePort"] = number
    return ports


def _prepare_create(state: State, service: Object) -> None:
    service["status"] = {"loadBalancer": {}}


SERVICE = Strategy(
    resource=SERVICES,
    schema="core.v1.Service",
    endpoints={"": OBJECTS, "status": STATUS},
    selectable_fields=fields_at("spec.clusterIP", "spec.type"),
    creates_on_update=True,
    prepare_create=_prepare_create,
    allocate=_allocate,
    name_rule=names.dns_1035_label,
    validate=rules.validate,
    validate_update=rules.validate_update,
    returns_deleted_object=True,
)
