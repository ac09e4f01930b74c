"""The manifests that were handed in, sorted into workloads and what supports them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from podproof.cluster.manifests import Document, read_manifests
from podproof.cluster.profile.shaping import pod_in
from podproof.errors import UsageError
from podproof.kube.objects import Object, clone, dig, name_of, without

_WORKLOADS = {
    "": ("Pod", "ReplicationController"),
    "apps": ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"),
    "batch": ("Job", "CronJob"),
}
_HOOKS_OF_AN_INSTALL = {"pre-install", "post-install", "crd-install"}
_OF_AN_EARLIER_LIFE = ("namespace", "uid", "resourceVersion", "ownerReferences", "managedFields")
_JOB_LABELS = ("controller-uid", "batch.kubernetes.io/controller-uid")


@dataclass
class Application:
    workloads: list[Document] = field(default_factory=list)
    support: list[Document] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_application(paths: Sequence[Path]) -> Application:
    application, seen = Application(), dict[tuple[str, str, str], Document]()
    for found in (document for path in paths for document in read_manifests(path)):
        document = Document(_movable(found.as_new), found.origin)
        obj = document.object
        first = seen.setdefault((group_of(obj), obj["kind"], name_of(obj)), document)
        if first.object != obj:
            raise UsageError(
                f"{document.origin}: {title_of(obj)} is also at {first.origin}, and all go into "
                "one namespace; check them one at a time"
            )
        if first is not document:
            continue
        if hook := _other_hook(obj):
            application.notes.append(f"left out {title_of(obj)}: it is a Helm hook for {hook}")
        elif obj["kind"] in _WORKLOADS.get(group_of(obj), ()):
            application.workloads.append(_checked(document))
        else:
            application.support.append(document)
            if dig(obj, "spec", "template", "spec", "containers"):
                application.notes.append(f"{title_of(obj)} is not checked: its kind is unknown")
    if not application.workloads:
        kinds = ", ".join(kind for group in _WORKLOADS.values() for kind in group)
        raise UsageError(f"{', '.join(map(str, paths))} holds no workload; expected one of {kinds}")
    return application


def group_of(obj: Object) -> str:
    return str(obj["apiVersion"].rpartition("/")[0])


def title_of(obj: Object) -> str:
    return f"{obj['kind']} {name_of(obj)}"


def template_of(workload: Object) -> Object:
    return pod_in(f"{workload['kind'].lower()}s", workload) or {}


def _movable(obj: Object) -> Object:
    """Also what `kubectl get -o yaml` printed. A name is fixed, since results go by it."""
    obj = clone(without(obj, "status"))
    metadata = without(obj["metadata"], *_OF_AN_EARLIER_LIFE)
    metadata["name"] = metadata.get("name") or metadata["generateName"].rstrip("-.")
    if obj["kind"] == "Job" and template_of(obj) and not obj["spec"].get("manualSelector"):
        obj["spec"].pop("selector", None)
        if isinstance(labels := dig(template_of(obj), "metadata", "labels"), dict):
            template_of(obj)["metadata"]["labels"] = without(labels, *_JOB_LABELS)
    return obj | {"metadata": metadata}


def _other_hook(obj: Object) -> str:
    hooks = str(dig(obj, "metadata", "annotations", "helm.sh/hook", default=""))
    return hooks if _HOOKS_OF_AN_INSTALL.isdisjoint(map(str.strip, hooks.split(","))) else ""


def _checked(document: Document) -> Document:
    """The server judges the rest."""
    containers = dig(template_of(document.object), "spec", "containers")
    if not (containers and isinstance(containers, list)):
        raise UsageError(
            f"{document.origin}: {title_of(document.object)} has no list of containers"
        )
    return document
