"""What a stock Kubernetes 1.34 serves: the line between "not found" and "not simulated"."""

from podproof.fake.apiserver import statuses
from podproof.kube.errors import ApiError

# By every stock API version: its resources that this server lacks.
_UNSERVED = {
    "v1": "bindings componentstatuses podtemplates",
    "admissionregistration.k8s.io/v1": "mutatingwebhookconfigurations validatingadmissionpolicies "
    "validatingadmissionpolicybindings validatingwebhookconfigurations",
    "apiextensions.k8s.io/v1": "",
    "apiregistration.k8s.io/v1": "apiservices",
    "apps/v1": "",
    "authentication.k8s.io/v1": "",
    "authorization.k8s.io/v1": "localsubjectaccessreviews subjectaccessreviews",
    "autoscaling/v1": "horizontalpodautoscalers",
    "autoscaling/v2": "",
    "batch/v1": "",
    "certificates.k8s.io/v1": "certificatesigningrequests",
    "coordination.k8s.io/v1": "",
    "discovery.k8s.io/v1": "",
    "events.k8s.io/v1": "events",
    "flowcontrol.apiserver.k8s.io/v1": "flowschemas prioritylevelconfigurations",
    "networking.k8s.io/v1": "ipaddresses servicecidrs",
    "node.k8s.io/v1": "runtimeclasses",
    "policy/v1": "",
    "rbac.authorization.k8s.io/v1": "",
    "resource.k8s.io/v1": "deviceclasses resourceclaims resourceclaimtemplates resourceslices",
    "scheduling.k8s.io/v1": "",
    "storage.k8s.io/v1": "csidrivers csinodes csistoragecapacities volumeattachments "
    "volumeattributesclasses",
}


def is_stock(api_version: str) -> bool:
    return api_version in _UNSERVED


def missing_resource(api_version: str, plural: str) -> ApiError:
    # `watch` is the deprecated prefix of a path, not a resource.
    if plural == "watch" or plural in _UNSERVED.get(api_version, "").split():
        return statuses.not_simulated(f"the resource {plural} in {api_version}")
    return statuses.no_such_path()


def missing_document(segments: list[str]) -> ApiError:
    """For a path that names no resource."""
    root, *rest = segments or [""]
    prefix = "/".join([*rest, ""])
    if root in ("api", "apis") and not any(f"{known}/".startswith(prefix) for known in _UNSERVED):
        return statuses.no_such_path()
    return statuses.not_simulated(f"the path /{'/'.join(segments)}")
