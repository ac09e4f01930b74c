"""Keeps an application inside its namespace, on a cluster that other people use."""

from collections.abc import Iterator

from podproof.check.application import group_of, template_of
from podproof.cluster.profile.shaping import containers_of
from podproof.kube.objects import Object, clone, dig, without

_CONTAINED = {
    "": "ConfigMap LimitRange PersistentVolumeClaim ResourceQuota Secret Service ServiceAccount",
    "networking.k8s.io": "NetworkPolicy",
    "policy": "PodDisruptionBudget",
    "rbac.authorization.k8s.io": "Role RoleBinding",
}
_PRIVATE_VOLUMES = {
    *("configMap", "secret", "downwardAPI", "projected"),
    *("emptyDir", "ephemeral", "image", "persistentVolumeClaim"),
}
_OF_AN_OUTSIDE_SERVICE = (
    *("allocateLoadBalancerNodePorts", "externalIPs", "externalTrafficPolicy"),
    *("healthCheckNodePort", "loadBalancerClass", "loadBalancerIP", "loadBalancerSourceRanges"),
)


def may_reach_outside(obj: Object) -> bool:
    """An Ingress can take over a host name, and a custom resource can do anything."""
    return obj["kind"] not in _CONTAINED.get(group_of(obj), "").split()


def holds_on_the_node(workload: Object) -> Iterator[str]:
    spec = template_of(workload)["spec"]
    yield from filter(spec.get, ("hostNetwork", "hostPID", "hostIPC"))
    for volume in _entries(spec.get("volumes")):
        yield from (f"a {kind} volume" for kind in volume.keys() - {"name", *_PRIVATE_VOLUMES})
    for container, _ in containers_of(spec):
        if dig(container, "securityContext", "privileged"):
            yield "a privileged container"
        if any(port.get("hostPort") for port in _entries(container.get("ports"))):
            yield "a hostPort"


def confined(obj: Object) -> Object:
    """Without an outside address, a priority that could preempt, or a claim on a given volume."""
    obj = clone(obj)
    if not isinstance(spec := obj.get("spec"), dict):
        return obj
    if obj["kind"] == "Service":
        obj["spec"] = spec = without(spec, *_OF_AN_OUTSIDE_SERVICE)
        obj["metadata"].pop("annotations", None)  # They may publish a name in DNS.
        if spec.get("type") in ("LoadBalancer", "NodePort"):
            spec["type"] = "ClusterIP"
            spec["ports"] = [without(port, "nodePort") for port in _entries(spec.get("ports"))]
    volumes = _entries(dig(template_of(obj), "spec", "volumes"))
    claims = [dig(volume, "ephemeral", "volumeClaimTemplate") for volume in volumes]
    claims += [obj] * (obj["kind"] == "PersistentVolumeClaim")
    for claim in claims + _entries(spec.get("volumeClaimTemplates")):
        if isinstance(dig(claim, "spec"), dict):
            claim["spec"] = without(claim["spec"], "volumeName", "selector")
    if pod := template_of(obj):
        pod["spec"] = without(pod["spec"], "priorityClassName", "priority", "preemptionPolicy")
    return obj


def _entries(value: object) -> list[Object]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []
