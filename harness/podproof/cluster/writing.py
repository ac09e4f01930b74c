"""The part of `Cluster` that creates, changes and removes objects."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import overload

from podproof.cluster.driver import Driver
from podproof.cluster.manifests import read_manifests
from podproof.cluster.reading import Manifest, Objects
from podproof.cluster.waits import Waits
from podproof.kube.client import MERGE_PATCH, Call
from podproof.kube.errors import ApiError, tolerating
from podproof.kube.models import Model
from podproof.kube.objects import Object, condition_is_true, labels_of, name_of, uid_of, without

__tracebackhide__ = True


class Writing(Waits):
    def __init__(self, driver: Driver, namespace: str, marks: Mapping[str, str]) -> None:
        super().__init__(driver, namespace)
        self._marks = dict(marks)

    @overload
    def apply(self, manifest: Object | Model) -> Object: ...
    @overload
    def apply(self, manifest: str | PathLike[str] | Sequence[Manifest]) -> Objects: ...
    def apply(self, manifest: Manifest) -> Object | Objects:
        """Create an object, in `namespace` unless it names one, or patch it if it exists.

        A list, a YAML or JSON file or a folder of them gives a list. If a file cannot be read,
        nothing is applied.

        Unlike `kubectl apply`, this keeps a field that the manifest has dropped: set it to None in
        a dict to remove it. A `resourceVersion` is ignored, and so is a `status` that the server
        keeps in a subresource: write that with `patch(obj, changes, "status")`. A field that the
        server does not know gives a warning.
        """
        if isinstance(manifest, Sequence) and not isinstance(manifest, str):
            return [self._apply_one(self._as_dict(item)) for item in manifest]
        if not isinstance(manifest, str | PathLike):
            return self._apply_one(self._as_dict(manifest))
        if isinstance(manifest, str) and (not manifest or "\n" in manifest):
            raise ValueError("a string must name a file or a folder; parse YAML text first")
        applied = []
        for document in read_manifests(Path(manifest)):
            try:
                applied.append(self._apply_one(document.object, document.as_new))
            except ApiError as error:
                message = f"{document.origin}: {error}"
                raise ApiError(error.code, error.reason, message, error.details) from None
        return applied

    def patch(self, obj: Manifest, changes: Object | Model, subresource: str = "") -> Object:
        """A strategic merge patch, or a merge patch for a kind that takes no other."""
        address = self._address(obj)
        with tolerating(415):
            return self._client.patch(*address, changes, subresource, fieldValidation="Warn")
        return self._client.patch(
            *address, changes, subresource, MERGE_PATCH, fieldValidation="Warn"
        )

    def delete(
        self, obj: Manifest, *, grace: int | None = None, propagation: str | None = None
    ) -> None:
        """Ask for deletion and return at once: see `wait_until_gone`."""
        options = {"gracePeriodSeconds": grace, "propagationPolicy": propagation}
        given = {key: value for key, value in options.items() if value is not None}
        self._client.delete(*self._address(obj), given or None)

    def evict(self, pod: Manifest, *, grace: int | None = None) -> None:
        """Ask for eviction, as a drain does. A budget's refusal raises `ApiError` with code 429."""
        resource, namespace, name = self._address(pod)
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        options = {} if grace is None else {"deleteOptions": {"gracePeriodSeconds": grace}}
        body = eviction | options
        self._client.send(Call("POST", resource, namespace, name, "eviction", body=body))

    def _apply_one(self, obj: Object, as_new: Object | None = None) -> Object:
        # What was read from a server, such as a Job with its selector, may be invalid as a new one.
        exists = uid_of(obj) and self.get(obj)
        obj, as_new = _unpinned(obj), _unpinned(as_new or obj)
        stored = self.patch(obj, obj) if exists else self._create_or_patch(as_new, obj)
        if obj["kind"] == "CustomResourceDefinition":
            return self.wait_for(stored, lambda d: condition_is_true(d, "Established"), "be served")
        return stored

    def _create_or_patch(self, obj: Object, changes: Object) -> Object:
        resource, namespace = self._collection(obj)
        marked = obj
        if not resource.namespaced and self._marks:
            marked = obj | {"metadata": obj["metadata"] | {"labels": labels_of(obj) | self._marks}}
        try:
            return self._client.create(resource, namespace, marked, fieldValidation="Warn")
        except ApiError as error:
            if error.reason != "AlreadyExists" or not name_of(obj):
                raise
        # Not marked as the run's own, or teardown would delete what the test only changed.
        return self.patch(obj, changes)


def _unpinned(obj: Object) -> Object:
    return obj | {"metadata": without(obj["metadata"], "resourceVersion", "uid")}
