"""Rules for the kinds that only hold data: ConfigMaps, Secrets and Events."""

from podproof.apiserver.validation import names, problems
from podproof.apiserver.validation.problems import Problems
from podproof.kube.objects import Object, namespace_of

_DATA_FIELDS = ("data", "binaryData")


def keys(obj: Object) -> Problems:
    for field in _DATA_FIELDS:
        for key in obj.get(field, ()):
            yield from problems.well_formed(f"{field}[{key}]", key, names.config_key)


def update(new: Object, old: Object) -> Problems:
    yield from problems.immutable("type", new.get("type"), old.get("type"))
    if old.get("immutable"):
        for field in ("immutable", *_DATA_FIELDS):
            if new.get(field) != old.get(field):
                yield problems.forbidden(field, "field is immutable when `immutable` is set")


def event(obj: Object) -> Problems:
    subject = obj["involvedObject"].get("namespace", "")
    if obj["eventTime"] is None and namespace_of(obj) != (subject or "default"):
        yield problems.invalid(
            "involvedObject.namespace", subject, "does not match event.namespace"
        )
