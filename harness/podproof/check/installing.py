"""Creates an application's objects in a cluster's namespace, and notes what it leaves out."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from podproof.check import confinement, storage
from podproof.check.application import Application, group_of, template_of, title_of
from podproof.check.borrowing import Borrowing, account_of
from podproof.check.needs import accounts_in, dropped_from, left_out_for
from podproof.check.privileges import privileges_of
from podproof.cluster import Cluster, driver_of
from podproof.cluster.manifests import Document
from podproof.cluster.profile.refusals import missing_right, policy_words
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
_OUTSIDE = "it could act outside the namespace; use --backend kind"


class Installer:
    """`is_shared` says that other people use the cluster. `borrowing` is for their namespace."""

    def __init__(
        self,
        cluster: Cluster,
        application: Application,
        *,
        is_shared: bool,
        borrowing: Borrowing | None = None,
    ) -> None:
        self._cluster, self._application = cluster, application
        self._is_shared, self._borrowing = is_shared, borrowing
        self._storage = storage.Storage(driver_of(cluster).http.client, cluster.namespace)
        self._left_out: list[Object] = []
        self._claims_left_out: dict[str, str] = {}

    def install_support(self) -> None:
        ordered = sorted(
            self._application.support, key=lambda d: d.object["kind"] != "CustomResourceDefinition"
        )
        for document in ordered:
            obj = document.object
            if self._borrowing and obj["kind"] == "ServiceAccount":
                continue  # Each workload gets a stand-in for its account.
            try:
                why = _NEVER.get(obj["kind"]) or self._why_not(document)
                if not why:
                    self.create(Document(self._at_home(obj), document.origin))
            except NotSimulated as refusal:
                why = str(refusal)
            except ApiError as error:
                if not (right := missing_right(error.message)):
                    raise Inconclusive(f"{document.origin}: {error}") from None
                why = f"the user may not {right[0]} {right[1]}"
            if why:
                self._left_out.append(obj)
                self._note(f"left out {title_of(obj)}: {why}")

    def why_unsupported(self, workload: Object) -> str:
        if not self._is_shared:
            return ""
        if privilege := next(privileges_of(workload), ""):
            return f"it has {privilege}, so {_OUTSIDE}"
        workload, replaced = self._without_unsafe_claims(workload)
        if device := next(filter(replaced.get, storage.block_devices_of(workload)), ""):
            return f"it needs the block device {device}, but {replaced[device]}"
        if self._borrowing and (reach := next(self._borrowing.reached_by(workload), "")):
            return f"it would {reach}; check it in a namespace that has no such object"
        return ""

    def create(self, document: Document) -> Object:
        obj = document.object
        with _blaming(document):
            if self._is_shared:
                obj = self._made_safe(obj)
            with warnings.catch_warnings(record=True) as dropped:
                warnings.simplefilter("always", UserWarning)
                stored = self._cluster.apply(obj)
        for warning in dropped:
            self._note(f"{document.origin}: {warning.message}")
        return stored

    def missed_by(self, workload: Object, *, has_run: bool) -> list[str]:
        """What was left out, and might be why the workload does not start."""
        account = account_of(workload)
        support = [document.object for document in self._application.support]
        missed = left_out_for(account, self._left_out, support, has_run=has_run)
        if self._is_shared:
            missed += dropped_from(workload, support, has_run=has_run)
        if self._is_shared and has_run:
            missed += [
                f"the claim for volume {v}" for v in self._without_unsafe_claims(workload)[1]
            ]
            workloads = (document.object for document in self._application.workloads)
            missed += [title_of(other) for other in workloads if self.why_unsupported(other)]
        if self._borrowing and has_run and self._borrowing.has_account(account):
            missed.append(f"the namespace's ServiceAccount {account}")
        return missed

    def _made_safe(self, obj: Object) -> Object:
        """The object as it may be created on a cluster that others use."""
        namespace, title = self._cluster.namespace, title_of(obj)
        clash = (
            title if self._cluster.get(obj) else self._borrowing and self._borrowing.clash_of(obj)
        )
        if clash:
            raise Inconclusive(f"namespace {namespace} has {clash} already")
        if template_of(obj):
            obj, replaced = self._without_unsafe_claims(obj)
            for volume, why in replaced.items():
                self._note(f"gave {title} an empty directory for its volume {volume}, since {why}")
            if self._borrowing:
                obj = self._borrowing.with_a_new_account(obj)
        obj, lost = confinement.confined(obj, namespace)
        if lost:
            self._note(f"created {title} without its {' and '.join(lost)}, to keep it contained")
        return obj

    def _without_unsafe_claims(self, workload: Object) -> tuple[Object, dict[str, str]]:
        return storage.with_empty_directories(
            workload, self._storage.why_not, self._claims_left_out
        )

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
        if not self._is_shared:
            return ""
        if confinement.may_reach_outside(obj):
            return _OUTSIDE
        if obj["kind"] == "PersistentVolumeClaim" and (why := self._storage.why_not(obj)):
            self._claims_left_out[name_of(obj)] = why
            return why
        if obj["kind"] == "ServiceAccount" and self._cluster.get(obj):
            return "the namespace has it already"
        return self._borrowing.why_not(obj) if self._borrowing else ""

    def _at_home(self, obj: Object) -> Object:
        """With nothing that ties it to the namespace or the cluster that it was written for."""
        obj = clone(obj)
        accounts = [
            d.object for d in self._application.support if d.object["kind"] == "ServiceAccount"
        ]
        for subject in accounts_in(obj):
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
