"""Create, update and patch. The steps run in the real server's order, which decides the error."""

from itertools import chain
from uuid import UUID

from podproof.apiserver import admission, bodies, options, patches, statuses
from podproof.apiserver.strategy import Reply, State, Strategy
from podproof.apiserver.validation import metadata as metadata_rules
from podproof.apiserver.validation import problems
from podproof.kube.client import Call
from podproof.kube.objects import Object, is_deleting, key_of, name_of, uid_of
from podproof.kube.resources import Resource
from podproof.kube.times import timestamp

_LONGEST_NAME_PREFIX = 58
_SET_BY_DELETION = ("deletionTimestamp", "deletionGracePeriodSeconds")


def create(state: State, strategy: Strategy, call: Call) -> Reply:
    obj = bodies.read(call, strategy.resource, strategy.schema)
    _place(strategy, call, obj)
    return 201, _insert(state, strategy, call, obj)


def update(state: State, strategy: Strategy, call: Call) -> Reply:
    resource = strategy.resource
    old = state.store.find(resource, call.namespace, call.name)
    new = bodies.read(call, resource, strategy.schema, old)
    _place(strategy, call, new)
    if old is None:
        if not strategy.creates_on_update:
            raise statuses.not_found(resource, call.name)
        new["metadata"].pop("resourceVersion", None)
        return 201, _insert(state, strategy, call, new)
    check_uid(resource, uid_of(new), old)
    return 200, replace(state, strategy, call, new, old)


def patch(state: State, strategy: Strategy, call: Call) -> Reply:
    old = state.store.get(strategy.resource, call.namespace, call.name)
    new = patches.apply(call, old, strategy.resource, strategy.schema)
    _place(strategy, call, new)
    return 200, replace(state, strategy, call, new, old)


def replace(state: State, strategy: Strategy, call: Call, new: Object, old: Object) -> Object:
    """Store `new`, whose top level and metadata are ours to change, in the place of `old`."""
    resource, dry_run = strategy.resource, options.is_dry_run(call)
    metadata = new["metadata"]
    _inherit_metadata(strategy, metadata, old["metadata"])
    owns_status = call.subresource == "status"
    if "status" in strategy.endpoints:
        protected = "spec" if owns_status else "status"
        new[protected] = old[protected]
    admission.admit_update(resource, new, old)
    strategy.prepare_update(new, old, call.subresource)
    if strategy.counts_generations and new["spec"] != old["spec"]:
        metadata["generation"] += 1
    if new == old:
        return old

    found: problems.Problems = ()
    if metadata != old["metadata"]:
        found = chain(
            metadata_rules.validate(metadata, strategy.name_rule),
            metadata_rules.validate_update(metadata, old["metadata"]),
        )
    if owns_status:
        found = chain(found, strategy.validate_status(new, old))
    else:
        found = chain(found, strategy.validate(new), strategy.validate_update(new, old))
    problems.check(resource, call.name, found)

    if dry_run:
        return new
    waiting = metadata.get("finalizers") or metadata.get("deletionGracePeriodSeconds")
    if is_deleting(old) and not waiting and not strategy.is_held(new):
        state.store.remove(resource, old)
        return new
    return state.store.put(resource, new)


def check_uid(resource: Resource, uid: str, stored: Object) -> None:
    """A UID in a body is a precondition."""
    if uid not in ("", uid_of(stored)):
        raise statuses.conflict(
            resource,
            name_of(stored),
            f"StorageError: invalid object, Code: 4, Key: /registry/{resource.plural}/"
            f"{key_of(stored)}, ResourceVersion: 0, AdditionalErrorMsg: Precondition failed: "
            f"UID in precondition: {uid}, UID in object meta: {uid_of(stored)}",
        )


def _place(strategy: Strategy, call: Call, obj: Object) -> None:
    """Make the object's own address agree with the request's, on a private copy of its metadata."""
    metadata = obj["metadata"] = dict(obj["metadata"])
    # Field ownership exists for server-side apply, which is refused.
    metadata.pop("managedFields", None)
    metadata.pop("selfLink", None)
    if not strategy.resource.namespaced:
        metadata.pop("namespace", None)
    elif metadata.setdefault("namespace", call.namespace) != call.namespace:
        raise statuses.bad_request(
            "the namespace of the provided object does not match the namespace sent on the request"
        )
    if call.name and name_of(obj) != call.name:
        raise statuses.name_mismatch(name_of(obj), call.name)


def _insert(state: State, strategy: Strategy, call: Call, obj: Object) -> Object:
    resource, metadata, dry_run = strategy.resource, obj["metadata"], options.is_dry_run(call)
    admission.admit(state, resource, obj)
    for name in _SET_BY_DELETION:
        metadata.pop(name, None)
    metadata["uid"] = str(UUID(int=state.rng.getrandbits(128), version=4))
    metadata["creationTimestamp"] = timestamp(state.now())
    if strategy.counts_generations:
        metadata["generation"] = 1
    while "name" not in metadata and "generateName" in metadata:
        name = metadata["generateName"][:_LONGEST_NAME_PREFIX] + state.name_suffix()
        if state.store.find(resource, call.namespace, name) is None:
            metadata["name"] = name
    strategy.prepare_create(state, obj)

    name = name_of(obj)
    found = chain(metadata_rules.validate(metadata, strategy.name_rule), strategy.validate(obj))
    problems.check(resource, name, found)
    if metadata.get("resourceVersion", "0") != "0":
        raise statuses.unclassified("resourceVersion should not be set on objects to be created")
    if existing := state.store.find(resource, call.namespace, name):
        raise statuses.already_exists(resource, name, is_deleting(existing))
    return obj if dry_run else state.store.put(resource, obj)


def _inherit_metadata(strategy: Strategy, new: Object, old: Object) -> None:
    if new.get("resourceVersion", "0") not in ("0", old["resourceVersion"]):
        raise statuses.conflict(
            strategy.resource,
            old["name"],
            "the object has been modified; "
            "please apply your changes to the latest version and try again",
        )
    new.pop("generation", None)
    for name in ("resourceVersion", "generation", "creationTimestamp", "deletionTimestamp"):
        if name in old:
            new[name] = old[name]
    for name in ("uid", "deletionGracePeriodSeconds"):
        if name in old:
            new.setdefault(name, old[name])
