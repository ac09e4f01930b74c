"""The manifests that were handed in, sorted into workloads and what supports them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from podproof.cluster.manifests import Document, read_manifests
from podproof.cluster.profile.shaping import pod_in
from podproof.errors import UsageError
from podproof.kube import schedules
from podproof.kube.objects import Object, clone, dig, entries_in, name_of, without

_WORKLOADS = {
    "": ("Pod", "ReplicationController"),
    "apps": ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"),
    "batch": ("Job", "CronJob"),
}
_HOOKS = {
    "a Helm": ("helm.sh/hook", {"pre-install", "post-install", "crd-install"}),
    "an Argo CD": ("argocd.argoproj.io/hook", {"PreSync", "Sync", "PostSync"}),
}
"""Each tool's annotation, and the hooks that an install runs."""
_OF_AN_EARLIER_LIFE = (
    "namespace",
    "uid",
    "resourceVersion",
    "ownerReferences",
    "managedFields",
    "finalizers",
)
_JOB_LABELS = ("controller-uid", "batch.kubernetes.io/controller-uid")


@dataclass
class Application:
    workloads: list[Document] = field(default_factory=list)
    support: list[Document] = field(default_factory=list)
    of_unknown_kinds: list[Object] = field(default_factory=list)
    """The supporting objects that have a pod template, and so are workloads too."""
    notes: list[str] = field(default_factory=list)


def read_application(paths: Sequence[Path]) -> Application:
    application, seen = Application(), dict[tuple[str, str, str], Document]()
    has_a_workload = False
    for found in (document for path in paths for document in read_manifests(path)):
        document = Document(_movable(found.as_new), found.origin)
        obj = document.object
        has_a_workload |= _is_a_workload(obj)
        if why := _why_an_install_does_not_start(obj):
            application.notes.append(f"left out {title_of(obj)}: {why}")
            continue
        first = seen.setdefault((group_of(obj), obj["kind"], name_of(obj)), document)
        if first.object != obj:
            raise UsageError(
                f"{document.origin}: {title_of(obj)} is also at {first.origin}, and all go into "
                "one namespace; check them one at a time"
            )
        if first is not document:
            continue
        if _is_a_workload(obj):
            application.workloads.append(_checked(document))
        else:
            application.support.append(document)
            if dig(obj, "spec", "template", "spec", "containers"):
                application.of_unknown_kinds.append(obj)
    if not has_a_workload:
        kinds = ", ".join(kind for group in _WORKLOADS.values() for kind in group)
        raise UsageError(f"{', '.join(map(str, paths))} holds no workload; expected one of {kinds}")
    return application


def group_of(obj: Object) -> str:
    return str(obj["apiVersion"].rpartition("/")[0])


def title_of(obj: Object) -> str:
    return f"{obj['kind']} {name_of(obj)}"


def template_of(workload: Object) -> Object:
    return pod_in(f"{workload['kind'].lower()}s", workload) or {}


def _is_a_workload(obj: Object) -> bool:
    return obj["kind"] in _WORKLOADS.get(group_of(obj), ())


def _movable(obj: Object) -> Object:
    """Also what `kubectl get -o yaml` printed. A name is fixed, since results go by it."""
    obj = clone(without(obj, "status"))
    metadata = without(obj["metadata"], *_OF_AN_EARLIER_LIFE)
    metadata["name"] = metadata.get("name") or metadata["generateName"].rstrip("-.")
    for claim in entries_in(dig(obj, "spec", "volumeClaimTemplates")):
        if isinstance(claim.get("metadata"), dict):
            claim["metadata"] = without(claim["metadata"], *_OF_AN_EARLIER_LIFE)
    if obj["kind"] == "Job" and template_of(obj) and not obj["spec"].get("manualSelector"):
        obj["spec"].pop("selector", None)
        if isinstance(labels := dig(template_of(obj), "metadata", "labels"), dict):
            template_of(obj)["metadata"]["labels"] = without(labels, *_JOB_LABELS)
    return obj | {"metadata": metadata}


def _why_an_install_does_not_start(obj: Object) -> str:
    """Teams ship their restore and purge tasks in these ways, to be started by hand."""
    for tool, (annotation, at_install) in _HOOKS.items():
        hooks = str(dig(obj, "metadata", "annotations", annotation, default=""))
        if hooks and at_install.isdisjoint(map(str.strip, hooks.split(","))):
            return f"it is {tool} hook for {hooks}"
    if _is_a_workload(obj):
        job = dig(obj, "spec", "jobTemplate") if obj["kind"] == "CronJob" else obj
        if any(dig(each, "spec", "suspend") is True for each in (obj, job)):
            return "it is suspended"
        if dig(job, "spec", "parallelism") == 0:
            return "its parallelism is 0, so it is suspended"
        if dig(obj, "spec", "replicas") == 0:
            return "it is scaled to 0 replicas"
        if dig(obj, "spec", "paused") is True:
            return "it is paused, so it would start no pod"
        if obj["kind"] == "CronJob" and _never_comes(str(dig(obj, "spec", "schedule"))):
            return "its schedule names a day that does not exist, so it is as good as suspended"
    return ""


def _never_comes(schedule: str) -> bool:
    try:
        return schedules.parse(schedule).after(time.time_ns()) is None
    except ValueError:  # The server refuses it.
        return False


def _checked(document: Document) -> Document:
    """The server judges the rest."""
    containers = dig(template_of(document.object), "spec", "containers")
    if not (containers and isinstance(containers, list)):
        raise UsageError(
            f"{document.origin}: {title_of(document.object)} has no list of containers"
        )
    return document
