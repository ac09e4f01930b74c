"""What a write asks for, and how to know the version of an object that it made."""

import json
import re
from typing import Any
from urllib.parse import unquote

import jsonpatch
import jsonpointer

from podproof.backends.real.connection.fragments import difference, holds, touches
from podproof.backends.real.connection.transport import Reply, Request
from podproof.errors import Inconclusive
from podproof.kube.client import JSON, JSON_PATCH, MERGE_PATCH, STRATEGIC_PATCH
from podproof.kube.objects import Object, dig, is_deleting, labels_of, name_of, uid_of, without

_PATH = re.compile(
    r"(?P<collection>/(?:api|apis/(?P<group>[^/]+))/[^/]+"
    r"(?:/namespaces/[^/]+(?=/(?!(?:status|finalize)$)))?/(?P<plural>[^/]+))"
    r"(?:/(?P<name>[^/]+)(?:/(?P<subresource>.+))?)?"
)
_ONLY_QUESTIONS = ("authorization.k8s.io", "authentication.k8s.io")
_REPLY_IS_THE_OBJECT = ("", "status", "resize", "ephemeralcontainers", "finalize")
_CHANGE_THE_OBJECT = (*_REPLY_IS_THE_OBJECT, "scale", "eviction", "binding")
_DELETION_RETURNS_THE_OBJECT = {
    *("pods", "podtemplates", "services", "serviceaccounts", "resourcequotas"),
    *("persistentvolumes", "persistentvolumeclaims", "storageclasses", "volumeattachments"),
}
_SET_BY_THE_SERVER = ("resourceVersion", "managedFields", "generation", "creationTimestamp", "uid")


class Write:
    def __init__(self, request: Request) -> None:
        self.request = request
        match = _PATH.fullmatch(request.path)
        parts = match.groupdict("") if match else dict.fromkeys(_PATH.groupindex, "")
        self.collection, self._plural = parts["collection"], parts["plural"]
        self._group, self._subresource = parts["group"], parts["subresource"]
        self._type = request.headers.get("Content-Type", JSON).partition(";")[0]
        self._creates = request.method == "POST" and not parts["name"]
        try:
            self._body: Any = json.loads(request.body or "{}")
        except (ValueError, TypeError):
            self._body = None
        metadata = self._body.get("metadata") if isinstance(self._body, dict) else None
        self._metadata: Object = metadata if isinstance(metadata, dict) else {}
        self.name = unquote(parts["name"])
        if self._creates:
            self.name = str(self._metadata.get("name") or "")

    @property
    def is_harmless(self) -> bool:
        options = self._body if self.request.method == "DELETE" else None
        is_dry = self.request.query.get("dryRun") or dig(options, "dryRun")
        return bool(is_dry) or self._group in _ONLY_QUESTIONS or self._subresource == "token"

    @property
    def is_traceable(self) -> bool:
        """Whether all that it does shows in a watch of its collection."""
        return bool(self.collection) and self._subresource in _CHANGE_THE_OBJECT

    @property
    def is_idempotent(self) -> bool:
        return bool(self.name) and self._type != JSON_PATCH

    def reply_in(self, change: str, obj: Object, before: Object | None) -> Reply | None:
        """The reply if this write made the change, or None if it did not. Raises Inconclusive."""
        wants_json = "as=" not in (accept := self.request.headers.get("Accept", JSON))
        readable = self._body is not None and wants_json and (JSON in accept or "*/*" in accept)
        if readable and self._creates:
            return self._creation(change, obj, before)
        if readable and before and self._subresource in _REPLY_IS_THE_OBJECT:
            if self.request.method == "DELETE":
                return self._deletion(change, obj, before)
            return self._update(change, obj, before)
        raise _unclear()

    def _creation(self, change: str, obj: Object, before: Object | None) -> Reply | None:
        if change != "ADDED":
            return None
        sent = {"metadata": self._metadata}
        alike = (
            dig(obj, "metadata", "generateName") == (self._metadata.get("generateName") or None)
            and labels_of(sent).items() <= labels_of(obj).items()
            and _owners(sent) == _owners(obj)
        )
        if alike and not before:
            return _reply(201, obj)
        if self.name:
            raise _unclear()
        return None

    def _deletion(self, change: str, obj: Object, before: Object) -> Reply | None:
        if change != "DELETED" and _deletion_state(obj) == _deletion_state(before):
            return None
        asked = self.request.query | self._body
        conditions = (asked.get("preconditions") or {}).items()
        unmet = any(value not in (None, before["metadata"].get(key)) for key, value in conditions)
        if unmet or is_deleting(before):
            raise _unclear()  # It may be the work of whoever else is deleting it.
        if change != "DELETED":
            return _reply(200, obj) if is_deleting(obj) else None
        if self._plural in _DELETION_RETURNS_THE_OBJECT:
            return _reply(200, obj)
        details = {"name": name_of(obj), "kind": self._plural, "uid": uid_of(obj)}
        details |= {"group": self._group} if self._group else {}
        status = {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Success"}
        return _reply(200, status | {"details": details})

    def _update(self, change: str, obj: Object, before: Object) -> Reply | None:
        if self._metadata.get("resourceVersion") not in (None, "", version_of(before)):
            return None  # It can only have met a conflict.
        wanted, merging = self._wanted(before), self._type == STRATEGIC_PATCH
        if change == "DELETED" and is_deleting(before):
            # The write that lifts the last finalizer is never stored.
            obj = obj | {"metadata": obj["metadata"] | {"finalizers": []}}
            lifts = touches(wanted, before, before | {"metadata": obj["metadata"]})
            del obj["metadata"]["finalizers"]
            if not lifts:
                raise _unclear()
        elif change == "DELETED":
            raise _unclear()
        if holds(obj, wanted, merging) and not holds(before, wanted, merging):
            return _reply(200, obj)
        if change == "DELETED" or touches(wanted, before, obj):
            raise _unclear()
        return None

    def _wanted(self, before: Object) -> Object:
        """As a merge patch, without what the server would not take from it."""
        if self._type == JSON_PATCH:
            try:
                wanted = difference(before, jsonpatch.apply_patch(before, self._body))
            except (jsonpatch.JsonPatchException, jsonpointer.JsonPointerException, TypeError):
                raise _unclear() from None
        elif not isinstance(self._body, dict):
            raise _unclear()
        elif self.request.method == "PUT":
            wanted = difference(before, self._body)
        elif self._type in (MERGE_PATCH, STRATEGIC_PATCH):
            wanted = dict(self._body)
        else:
            raise _unclear()
        wanted["metadata"] = without(wanted.get("metadata") or {}, *_SET_BY_THE_SERVER)
        return without(wanted, "apiVersion", "kind")


def _unclear() -> Inconclusive:
    return Inconclusive("the object has changed in a way that may or may not be its doing")


def _reply(status: int, document: Object) -> Reply:
    return Reply(status, json.dumps(document).encode())


def version_of(obj: Object) -> str:
    return str(dig(obj, "metadata", "resourceVersion", default=""))


def _owners(obj: Object) -> set[str]:
    return {dig(owner, "uid") for owner in dig(obj, "metadata", "ownerReferences") or ()}


def _deletion_state(obj: Object) -> list[object]:
    fields = ("deletionTimestamp", "deletionGracePeriodSeconds", "finalizers")
    return [obj["metadata"].get(field) for field in fields]
