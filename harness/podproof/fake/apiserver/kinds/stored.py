"""Kinds that need little of the API server itself.

They are decoded and defaulted like any other, but beyond metadata only a few rules are checked.
"""

from typing import Any

from podproof.fake.apiserver.kinds.common import OBJECTS, STATUS
from podproof.fake.apiserver.schema import type_named
from podproof.fake.apiserver.strategy import State, Strategy
from podproof.fake.apiserver.validation import names, problems, quotas, storage
from podproof.fake.apiserver.validation.problems import Problems
from podproof.kube import resources
from podproof.kube.objects import Object, name_of
from podproof.kube.resources import Resource

_HIGHEST_USER_PRIORITY = 1_000_000_000
_NETWORKING = "networking.k8s.io/v1"


def stored(resource: Resource, *subresources: str, **rest: Any) -> Strategy:
    package, version = resource.group.partition(".")[0], resource.api_version.rpartition("/")[2]
    schema = f"{package or 'core'}.{version}.{resource.kind}"

    def reset_status(state: State, new: Object) -> None:
        if "status" in subresources:
            new["status"] = type_named(schema).field("status").type.zero()

    extra = dict.fromkeys(subresources, STATUS)
    return Strategy(
        resource=resource,
        schema=schema,
        endpoints={"": OBJECTS, **extra},
        prepare_create=reset_status,
        **rest,
    )


def _role_unchanged(new: Object, old: Object) -> Problems:
    if new["roleRef"] != old["roleRef"]:
        yield problems.invalid("roleRef", new["roleRef"], "cannot change roleRef")


def _priority_class(new: Object) -> Problems:
    if name_of(new).startswith("system-"):
        why = "priority class names with 'system-' prefix are reserved for system use only"
        yield problems.forbidden("metadata.name", why)
    elif new["value"] > _HIGHEST_USER_PRIORITY:
        why = f"maximum allowed value of a user defined priority is {_HIGHEST_USER_PRIORITY}"
        yield problems.forbidden("value", why)


def _priority_unchanged(new: Object, old: Object) -> Problems:
    if new["value"] != old["value"]:
        yield problems.forbidden("value", "may not be changed in an update.")


_GENERATIONS: Object = {"counts_generations": True}
_ROLE: Object = {"name_rule": names.path_segment, "creates_on_update": True}
_BINDING: Object = {"validate_update": _role_unchanged, **_ROLE}
_RETURNED: Object = {"returns_deleted_object": True}

STRATEGIES = (
    stored(Resource("v1", "PodTemplate", "podtemplates"), **_GENERATIONS, **_RETURNED),
    stored(resources.ENDPOINTS, creates_on_update=True),
    stored(resources.LIMIT_RANGES, creates_on_update=True),
    stored(resources.PERSISTENT_VOLUMES, "status", validate=storage.volume, **_RETURNED),
    stored(
        resources.PERSISTENT_VOLUME_CLAIMS,
        "status",
        validate=storage.claim,
        validate_update=storage.claim_update,
        **_RETURNED,
    ),
    stored(resources.RESOURCE_QUOTAS, "status", validate=quotas.validate, **_RETURNED),
    stored(
        Resource("coordination.k8s.io/v1", "Lease", "leases"),
        creates_on_update=True,
        requires_version=True,
    ),
    stored(resources.ENDPOINT_SLICES, **_GENERATIONS),
    stored(resources.INGRESSES, "status", **_GENERATIONS),
    stored(Resource(_NETWORKING, "IngressClass", "ingressclasses", False), **_GENERATIONS),
    stored(Resource(_NETWORKING, "NetworkPolicy", "networkpolicies"), **_GENERATIONS),
    stored(resources.CLUSTER_ROLES, **_ROLE),
    stored(resources.CLUSTER_ROLE_BINDINGS, **_BINDING),
    stored(resources.ROLES, **_ROLE),
    stored(resources.ROLE_BINDINGS, **_BINDING),
    stored(
        resources.PRIORITY_CLASSES,
        validate=_priority_class,
        validate_update=_priority_unchanged,
        **_GENERATIONS,
    ),
    stored(
        resources.STORAGE_CLASSES,
        validate=storage.storage_class,
        validate_update=storage.storage_class_update,
        **_RETURNED,
    ),
)
