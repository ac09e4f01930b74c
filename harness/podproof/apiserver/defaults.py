"""The defaults of each Go type, applied as it is decoded, innermost first.

A function may change the dict that it is given but nothing inside it, which may be stored already.
"""

import base64
from collections.abc import Callable

from podproof.apiserver import quantities
from podproof.kube.objects import Object, clone, dig

_FILE_MODE = 0o644


def _values(**defaults: object) -> Callable[[Object], None]:
    def apply(obj: Object) -> None:
        for name, value in defaults.items():
            if name not in obj:
                obj[name] = clone(value)

    return apply


def _container(container: Object) -> None:
    container.setdefault("terminationMessagePath", "/dev/termination-log")
    container.setdefault("terminationMessagePolicy", "File")
    name, _, digest = container.get("image", "").partition("@")
    tag = name.rpartition("/")[2].partition(":")[2]
    latest = tag == "latest" or (name and not tag and not digest)
    container.setdefault("imagePullPolicy", "Always" if latest else "IfNotPresent")


def _resources(resources: Object) -> None:
    for side in resources.keys() & {"limits", "requests"}:
        resources[side] = {
            name: quantities.canonical(text, places=3) for name, text in resources[side].items()
        }


def _pod_spec(spec: Object) -> None:
    spec.setdefault("restartPolicy", "Always")
    spec.setdefault("terminationGracePeriodSeconds", 30)
    spec.setdefault("dnsPolicy", "ClusterFirst")
    spec.setdefault("securityContext", {})
    spec.setdefault("schedulerName", "default-scheduler")
    if account := spec.get("serviceAccountName") or spec.get("serviceAccount"):
        spec["serviceAccountName"] = spec["serviceAccount"] = account


def _pod(pod: Object) -> None:
    """What a pod gets and a template does not."""
    spec = {"enableServiceLinks": True, **pod["spec"]}
    if spec["terminationGracePeriodSeconds"] < 0:
        spec["terminationGracePeriodSeconds"] = 1
    for group in ("initContainers", "containers"):
        if group in spec:
            spec[group] = [_pod_container(entry, "hostNetwork" in spec) for entry in spec[group]]
    if spec != pod["spec"]:
        pod["spec"] = spec


def _pod_container(container: Object, host_network: bool) -> Object:
    resources = container["resources"]
    if "limits" in resources:
        requests = resources["limits"] | resources.get("requests", {})
        container = container | {"resources": resources | {"requests": requests}}
    if host_network and "ports" in container:
        ports = [{"hostPort": port["containerPort"]} | port for port in container["ports"]]
        container = container | {"ports": ports}
    return container


def _pod_status(status: Object) -> None:
    # The single address wins where the two forms disagree.
    first = status["podIPs"][0]["ip"] if "podIPs" in status else ""
    if status.get("podIP", first) != first:
        status["podIPs"] = [{"ip": status["podIP"]}]
    elif first:
        status["podIP"] = first


def _volume(volume: Object) -> None:
    if volume.keys() <= {"name"}:
        volume["emptyDir"] = {}


def _replication_controller(controller: Object) -> None:
    if labels := dig(controller, "spec", "template", "metadata", "labels"):
        controller["spec"] = {"selector": labels} | controller["spec"]
        controller["metadata"] = {"labels": labels} | controller["metadata"]


def _namespace(namespace: Object) -> None:
    metadata = namespace["metadata"]
    if "name" in metadata:
        labels = metadata.get("labels", {}) | {"kubernetes.io/metadata.name": metadata["name"]}
        namespace["metadata"] = metadata | {"labels": labels}


def _node_status(status: Object) -> None:
    if "capacity" in status:
        status.setdefault("allocatable", status["capacity"])


def _secret(secret: Object) -> None:
    secret.setdefault("type", "Opaque")
    for key, text in secret.pop("stringData", {}).items():
        secret["data"] = secret.get("data", {}) | {key: base64.b64encode(text.encode()).decode()}


DEFAULTS: dict[str, Callable[[Object], None]] = {
    "ConfigMapVolumeSource": _values(defaultMode=_FILE_MODE),
    "Container": _container,
    "ContainerPort": _values(protocol="TCP"),
    "DownwardAPIVolumeSource": _values(defaultMode=_FILE_MODE),
    "GRPCAction": _values(service=""),
    "HTTPGetAction": _values(path="/", scheme="HTTP"),
    "HostPathVolumeSource": _values(type=""),
    "Namespace": _namespace,
    "NamespaceStatus": _values(phase="Active"),
    "NodeStatus": _node_status,
    "ObjectFieldSelector": _values(apiVersion="v1"),
    "Pod": _pod,
    "PodSpec": _pod_spec,
    "PodStatus": _pod_status,
    "Probe": _values(timeoutSeconds=1, periodSeconds=10, successThreshold=1, failureThreshold=3),
    "ProjectedVolumeSource": _values(defaultMode=_FILE_MODE),
    "ReplicaSetSpec": _values(replicas=1),
    "ReplicationController": _replication_controller,
    "ReplicationControllerSpec": _values(replicas=1),
    "ResourceRequirements": _resources,
    "Secret": _secret,
    "SecretVolumeSource": _values(defaultMode=_FILE_MODE),
    "ServiceAccountTokenProjection": _values(expirationSeconds=3600),
    "Volume": _volume,
}
