"""Creates an application's objects in a cluster's namespace, and notes what it leaves out."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from podproof.check import confinement
from podproof.check.application import Application, group_of, template_of, title_of
from podproof.cluster import Cluster, driver_of
from podproof.cluster.manifests import Document
from podproof.cluster.profile.refusals import policy_words
from podproof.errors import Inconclusive, UsageError
from podproof.kube.discovery import resource_for
from podproof.kube.errors import ApiError, NotSimulated
from podproof.kube.objects import Object, clone, dig, name_of, without

_NEVER = {
    "Namespace": "all goes into a fresh one",
    "HorizontalPodAutoscaler": "it would change the number of pods meanwhile",
    **dict.fromkeys(
        ("APIService", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"),
        "it points into the namespace that the application no longer has",
    ),
}
_PROVIDERS = (
    *("PersistentVolume", "RuntimeClass", "StorageClass"),
    *("Certificate", "ExternalSecret", "SealedSecret"),
)
"""Of what a pod may need before a container can run. The last three make Secrets."""
_OUTSIDE = "it could act outside the namespace; use --backend kind"


class Installer:
    def __init__(self, cluster: Cluster, application: Application, *, is_shared: bool) -> None:
        self._cluster, self._application, self._is_shared = cluster, application, is_shared
        self._left_out: list[Object] = []

    def install_support(self) -> None:
        ordered = sorted(
            self._application.support, key=lambda d: d.object["kind"] != "CustomResourceDefinition"
        )
        for document in ordered:
            obj = document.object
            try:
                why = _NEVER.get(obj["kind"]) or self._why_not(document)
                if not why:
                    self.create(Document(self._at_home(obj), document.origin))
            except NotSimulated as refusal:
                why = str(refusal)
            except ApiError as error:
                raise Inconclusive(f"{document.origin}: {error}") from None
            if why:
                self._left_out.append(obj)
                self._note(f"left out {title_of(obj)}: {why}")

    def why_unsupported(self, workload: Object) -> str:
        holds = list(confinement.holds_on_the_node(workload)) if self._is_shared else []
        return f"it has {holds[0]}, so {_OUTSIDE}" if holds else ""

    def create(self, document: Document) -> Object:
        obj = confinement.confined(document.object) if self._is_shared else document.object
        if obj != document.object:
            self._note(f"changed {title_of(obj)}, to keep it inside the namespace")
        with _blaming(document):
            if self._is_shared and self._cluster.get(obj):
                namespace = self._cluster.namespace
                raise Inconclusive(f"namespace {namespace} has {title_of(obj)} already")
            with warnings.catch_warnings(record=True) as dropped:
                warnings.simplefilter("always", UserWarning)
                stored = self._cluster.apply(obj)
        for warning in dropped:
            self._note(f"{document.origin}: {warning.message}")
        return stored

    def missed_by(self, workload: Object, *, has_run: bool) -> list[str]:
        """What was left out, and might be why the workload does not start."""
        account = template_of(workload)["spec"].get("serviceAccountName", "default")
        return [
            title_of(obj)
            for obj in self._left_out
            if any(subject.get("name") == account for subject in _accounts_in(obj))
            or obj["kind"] in (("CustomResourceDefinition",) if has_run else _PROVIDERS)
        ]

    def validate(self, document: Document) -> None:
        """For a CronJob, which is not itself created."""
        http, obj = driver_of(self._cluster).http, document.object
        with _blaming(document):
            resource = resource_for(http, obj["apiVersion"], obj["kind"])
            http.client.create(resource, self._cluster.namespace, obj, dryRun="All")

    def _why_not(self, document: Document) -> str:
        obj = document.object
        try:
            resource_for(driver_of(self._cluster).http, obj["apiVersion"], obj["kind"])
        except ApiError as error:
            if error.code != 404:
                raise
            if "." not in group_of(obj):  # No definition can add to such a group.
                raise UsageError(
                    f"{document.origin}: {error}; correct the kind or the version"
                ) from None
            return f"the cluster does not serve that kind in {obj['apiVersion']}"
        if self._is_shared and confinement.may_reach_outside(obj):
            return _OUTSIDE
        is_there = self._is_shared and obj["kind"] == "ServiceAccount" and self._cluster.get(obj)
        return "the namespace has it already" if is_there else ""

    def _at_home(self, obj: Object) -> Object:
        """With nothing that ties it to the namespace or the cluster that it was written for."""
        obj = clone(obj)
        accounts = [
            d.object for d in self._application.support if d.object["kind"] == "ServiceAccount"
        ]
        for subject in _accounts_in(obj):
            if subject.get("name") in ("default", *map(name_of, accounts)):
                subject["namespace"] = self._cluster.namespace
        if obj["kind"] == "Service" and dig(obj, "spec", "clusterIP") not in (None, "None"):
            obj["spec"] = without(obj["spec"], "clusterIP", "clusterIPs")
        return obj

    def _note(self, line: str) -> None:
        if line not in self._application.notes:
            self._application.notes.append(line)


@contextmanager
def _blaming(document: Document) -> Iterator[None]:
    """A bad manifest is bad usage. A policy's refusal passes through."""
    try:
        yield
    except ApiError as error:
        if error.is_about_the_request and not policy_words(error.message):
            raise UsageError(f"{document.origin}: {error.without_values}") from None
        raise
    except ValueError as error:
        raise UsageError(f"{document.origin}: {error}") from None


def _accounts_in(binding: Object) -> list[Object]:
    subjects = binding.get("subjects") if binding["kind"].endswith("RoleBinding") else None
    listed = subjects if isinstance(subjects, list) else []
    return [subject for subject in listed if dig(subject, "kind") == "ServiceAccount"]
