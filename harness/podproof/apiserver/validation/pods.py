"""Rules for pods, and for the pod specs inside templates."""

from podproof.apiserver.validation import metadata, names, problems
from podproof.apiserver.validation.problems import Problems
from podproof.kube.objects import Object

_CONTAINER_GROUPS = ("containers", "initContainers")
_UPDATABLE = (
    "pod updates may not change fields other than `spec.containers[*].image`,"
    "`spec.initContainers[*].image`,`spec.activeDeadlineSeconds`,`spec.tolerations` "
    "(only additions to existing tolerations),`spec.terminationGracePeriodSeconds` "
    "(allow it to be set to 1 if it was previously negative)"
)


def validate(pod: Object) -> Problems:
    spec = pod["spec"]
    yield from pod_spec("spec", spec)
    if "nodeName" in spec and "schedulingGates" in spec:
        why = "cannot be set until all schedulingGates have been cleared"
        yield problems.forbidden("spec.nodeName", why)


def pod_spec(path: str, spec: Object) -> Problems:
    volumes: set[str] = set()
    for index, volume in enumerate(spec.get("volumes", ())):
        found = list(_name(f"{path}.volumes[{index}].name", volume["name"]))
        if volume["name"] in volumes:
            found.append(problems.duplicate(f"{path}.volumes[{index}].name", volume["name"]))
        if not found:
            volumes.add(volume["name"])
        yield from found
    if "containers" not in spec:
        yield problems.required(f"{path}.containers")
    seen = set()
    for group in _CONTAINER_GROUPS:
        for index, container in enumerate(spec.get(group, ())):
            yield from _container(f"{path}.{group}[{index}]", container, volumes)
            if container["name"] in seen:
                yield problems.duplicate(f"{path}.{group}[{index}].name", container["name"])
            seen.add(container["name"])
    policies = ("Always", "OnFailure", "Never")
    yield from problems.one_of(f"{path}.restartPolicy", spec["restartPolicy"], policies)
    yield from metadata.labels(f"{path}.nodeSelector", spec.get("nodeSelector", {}))
    if not 0 < (deadline := spec.get("activeDeadlineSeconds", 1)) < 2**31:
        why = "must be between 1 and 2147483647, inclusive"
        yield problems.invalid(f"{path}.activeDeadlineSeconds", deadline, why)


def _name(path: str, name: str) -> Problems:
    return problems.well_formed(path, name, names.dns_label) if name else [problems.required(path)]


def _container(path: str, container: Object, volumes: set[str]) -> Problems:
    yield from _name(f"{path}.name", container["name"])
    if "image" not in container:
        yield problems.required(f"{path}.image")
    for index, mount in enumerate(container.get("volumeMounts", ())):
        if mount["name"] not in volumes:
            yield problems.not_found(f"{path}.volumeMounts[{index}].name", mount["name"])
        if not mount["mountPath"]:
            yield problems.required(f"{path}.volumeMounts[{index}].mountPath")
    policies = ("Always", "IfNotPresent", "Never")
    yield from problems.one_of(f"{path}.imagePullPolicy", container["imagePullPolicy"], policies)


def validate_update(pod: Object, old_pod: Object) -> Problems:
    new, old = pod["spec"], old_pod["spec"]
    if new == old:
        return
    for group in _CONTAINER_GROUPS:
        if len(new.get(group, ())) != len(old.get(group, ())):
            yield problems.forbidden(
                f"spec.{group}", "pod updates may not add or remove containers"
            )
            return
    yield from _deadline_update(new.get("activeDeadlineSeconds"), old.get("activeDeadlineSeconds"))
    tolerations = [_without(entry, "tolerationSeconds") for entry in new.get("tolerations", ())]
    if any(_without(e, "tolerationSeconds") not in tolerations for e in old.get("tolerations", ())):
        why = "existing toleration can not be modified except its tolerationSeconds"
        yield problems.forbidden("spec.tolerations", why)
    for index, gate in enumerate(new.get("schedulingGates", ())):
        if gate not in old.get("schedulingGates", ()):
            why = f"only deletion is allowed, but found new scheduling gate '{gate['name']}'"
            yield problems.forbidden(f"spec.schedulingGates[{index}].name", why)
    gated = "schedulingGates" in old
    if _fixed_part(new, gated) != _fixed_part(old, gated):
        yield problems.forbidden("spec", _UPDATABLE)


def validate_status(pod: Object, old_pod: Object) -> Problems:
    new, old = pod["status"], old_pod["status"]
    return problems.immutable("status.qosClass", new["qosClass"], old["qosClass"])


def _deadline_update(new: int | None, old: int | None) -> Problems:
    path = "spec.activeDeadlineSeconds"
    if old is not None and new is None:
        yield problems.invalid(path, None, "must not update from a positive integer to nil value")
    elif old is not None and new is not None and new > old:
        yield problems.invalid(path, new, "must be less than or equal to previous value")


def _without(obj: Object, *keys: str) -> Object:
    return {key: value for key, value in obj.items() if key not in keys}


def _fixed_part(spec: Object, gated: bool) -> Object:
    placement = ("nodeSelector", "affinity") if gated else ()
    fixed = _without(spec, "activeDeadlineSeconds", "tolerations", "schedulingGates", *placement)
    for group in _CONTAINER_GROUPS:
        fixed[group] = [_without(container, "image") for container in spec.get(group, ())]
    return fixed
