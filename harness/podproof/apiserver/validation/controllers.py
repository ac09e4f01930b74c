"""Rules for the kinds that keep a number of pods running from a template."""

from podproof.apiserver.validation import metadata, names, pods, problems
from podproof.apiserver.validation.problems import Problems
from podproof.kube.labels import Selector
from podproof.kube.objects import Object


def replication_controller(controller: Object) -> Problems:
    spec = controller["spec"]
    if "selector" not in spec:
        yield problems.required("spec.selector")
    yield from _counts(spec)
    if "template" in spec:
        yield from _template(controller, Selector.from_labels(spec.get("selector", {})))
    else:
        yield problems.required("spec.template")


def replica_set(controller: Object) -> Problems:
    spec = controller["spec"]
    yield from _counts(spec)
    if (selector := spec.get("selector")) is None:
        yield problems.required("spec.selector")
        yield from _template(controller, None)
    elif found := list(label_selector("spec.selector", selector)):
        yield from found
        yield problems.invalid("spec.selector", selector, "invalid label selector")
    else:
        if not selector:
            yield problems.invalid("spec.selector", {}, "empty selector is invalid for deployment")
        yield from _template(controller, Selector.from_object(selector))


def selector_unchanged(new: Object, old: Object) -> Problems:
    return problems.immutable("spec.selector", new["spec"].get("selector"), old["spec"]["selector"])


def label_selector(path: str, selector: Object) -> Problems:
    yield from metadata.labels(f"{path}.matchLabels", selector.get("matchLabels", {}))
    for index, expression in enumerate(selector.get("matchExpressions", ())):
        at, operator = f"{path}.matchExpressions[{index}]", expression["operator"]
        if operator in ("In", "NotIn"):
            if "values" not in expression:
                why = "must be specified when `operator` is 'In' or 'NotIn'"
                yield problems.required(f"{at}.values", why)
        elif operator not in ("Exists", "DoesNotExist"):
            yield problems.invalid(f"{at}.operator", operator, "not a valid selector operator")
        elif "values" in expression:
            why = "may not be specified when `operator` is 'Exists' or 'DoesNotExist'"
            yield problems.forbidden(f"{at}.values", why)
        yield from problems.well_formed(f"{at}.key", expression["key"], names.qualified_name)


def _counts(spec: Object) -> Problems:
    for name in ("replicas", "minReadySeconds"):
        yield from problems.non_negative(f"spec.{name}", spec.get(name, 0))


def _template(controller: Object, selector: Selector | None) -> Problems:
    template = controller["spec"]["template"]
    path, spec, labels = "spec.template", template["spec"], template["metadata"].get("labels")
    if selector is None or not selector.matches(labels or {}):
        why = "`selector` does not match template `labels`"
        yield problems.invalid(f"{path}.metadata.labels", labels, why)
    yield from metadata.labels(f"{path}.labels", labels or {})
    annotations = template["metadata"].get("annotations", {})
    yield from metadata.annotations(f"{path}.annotations", annotations)
    yield from pods.pod_spec(f"{path}.spec", spec)
    yield from problems.one_of(f"{path}.spec.restartPolicy", spec["restartPolicy"], ["Always"])
    if "activeDeadlineSeconds" in spec:
        why = f"activeDeadlineSeconds in {controller['kind']} is not Supported"
        yield problems.forbidden(f"{path}.spec.activeDeadlineSeconds", why)
