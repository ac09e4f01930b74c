"""Objects that are Invalid, each for one reason, with the field that the server blames."""

from dataclasses import dataclass
from typing import Any

from podproof.cases import Case, on_cluster
from podproof.kube.objects import Object, name_of
from podproof.kube.resources import CONFIG_MAPS, PODS, REPLICA_SETS
from podproof_fixtures.controllers import replica_set
from podproof_fixtures.pods import container, pod
from podproof_suites.support.objects import config_map, parked
from podproof_suites.support.requests import Objects, refused


@dataclass(frozen=True, kw_only=True)
class InvalidCase(Case):
    seconds: float = 1
    manifest: Object
    cause: tuple[str, str]


def _case(
    name: str, rule: str, manifest: Object, field: str, reason: str = "Invalid"
) -> InvalidCase:
    cause = (field, f"FieldValue{reason}")
    return InvalidCase(id=f"api/validation/{name}", rule=rule, manifest=manifest, cause=cause)


def _app(**fields: Any) -> Object:
    return parked("a", container(**fields), volumes=[{"name": "one"}, {"name": "two"}])


def _replica_set(**spec: Any) -> Object:
    manifest = replica_set("a", 0)
    return manifest | {"spec": manifest["spec"] | spec}


_APP = "spec.containers[0]"
_RUN = {"exec": {"command": ["true"]}}
_OWNER = {"apiVersion": "v1", "kind": "ConfigMap", "name": "owner"}

CASES = (
    _case(
        "name-required",
        "An object needs a name or a generateName.",
        config_map(""),
        "metadata.name",
        "Required",
    ),
    _case(
        "name-syntax",
        "A name is a lower-case DNS subdomain.",
        config_map("My_Map"),
        "metadata.name",
    ),
    _case(
        "label-key",
        "A label's key has at most one slash.",
        config_map(labels={"a/b/c": "x"}),
        "metadata.labels",
    ),
    _case(
        "label-length",
        "A label's value has at most 63 characters.",
        config_map(labels={"a": "x" * 64}),
        "metadata.labels",
    ),
    _case(
        "annotations-size",
        "Annotations hold at most 256 KiB together.",
        config_map(annotations={"a": "x" * 2**18}),
        "metadata.annotations",
        "TooLong",
    ),
    _case(
        "owner-uid",
        "An owner reference needs a UID.",
        config_map(ownerReferences=[_OWNER]),
        "metadata.ownerReferences.uid",
    ),
    _case(
        "one-controller",
        "At most one owner is the controller.",
        config_map(ownerReferences=[_OWNER | {"uid": uid, "controller": True} for uid in "12"]),
        "metadata.ownerReferences",
    ),
    _case(
        "data-key",
        "A ConfigMap's key can be a file's name.",
        config_map(data={"a/b": ""}),
        "data[a/b]",
    ),
    _case(
        "containers-required",
        "A pod needs a container.",
        parked() | {"spec": {"containers": []}},
        "spec.containers",
        "Required",
    ),
    _case(
        "container-name", "A container's name is a DNS label.", _app(name="my.app"), f"{_APP}.name"
    ),
    _case(
        "container-names-differ",
        "An init container cannot share a regular container's name.",
        parked(init=[container()]),
        "spec.initContainers[0].name",
        "Duplicate",
    ),
    _case(
        "image-required", "A container needs an image.", _app(image=""), f"{_APP}.image", "Required"
    ),
    _case(
        "restart-policy",
        "A pod's restart policy is one of three words.",
        parked(restartPolicy="Sometimes"),
        "spec.restartPolicy",
        "NotSupported",
    ),
    _case(
        "port-range",
        "A port is at most 65535.",
        _app(ports=[{"containerPort": 65536}]),
        f"{_APP}.ports[0].containerPort",
    ),
    _case(
        "env-one-source",
        "A variable has a value or a source, not both.",
        _app(
            env=[
                {
                    "name": "A",
                    "value": "x",
                    "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}},
                }
            ]
        ),
        f"{_APP}.env[0].valueFrom",
    ),
    _case(
        "volume-names-differ",
        "Two volumes cannot share a name.",
        parked(volumes=[{"name": "data"}, {"name": "data"}]),
        "spec.volumes[1].name",
        "Duplicate",
    ),
    _case(
        "mount-needs-volume",
        "A mount names one of the pod's volumes.",
        _app(volumeMounts=[{"name": "absent", "mountPath": "/data"}]),
        f"{_APP}.volumeMounts[0].name",
        "NotFound",
    ),
    _case(
        "mount-paths-differ",
        "Two mounts cannot share a path.",
        _app(volumeMounts=[{"name": name, "mountPath": "/data"} for name in ("one", "two")]),
        f"{_APP}.volumeMounts[1].mountPath",
    ),
    _case(
        "probe-needs-handler",
        "A probe needs a handler.",
        _app(readinessProbe={"periodSeconds": 1}),
        f"{_APP}.readinessProbe",
        "Required",
    ),
    _case(
        "probe-one-handler",
        "A probe has only one handler.",
        _app(readinessProbe=_RUN | {"tcpSocket": {"port": 80}}),
        f"{_APP}.readinessProbe.tcpSocket",
        "Forbidden",
    ),
    _case(
        "liveness-threshold",
        "A liveness probe's success threshold is 1.",
        _app(livenessProbe=_RUN | {"successThreshold": 2}),
        f"{_APP}.livenessProbe.successThreshold",
    ),
    _case(
        "init-has-no-probe",
        "An init container that is not a sidecar has no probes.",
        parked(init=[container("init", readinessProbe=_RUN)]),
        "spec.initContainers[0].readinessProbe",
        "Forbidden",
    ),
    _case(
        "request-within-limit",
        "A request cannot exceed its limit.",
        _app(resources={"requests": {"cpu": "2"}, "limits": {"cpu": "1"}}),
        f"{_APP}.resources.requests",
    ),
    _case(
        "negative-quantity",
        "A request cannot be negative.",
        _app(resources={"requests": {"cpu": "-1"}}),
        f"{_APP}.resources.requests[cpu]",
    ),
    _case(
        "deadline-positive",
        "A pod's active deadline is positive.",
        parked(activeDeadlineSeconds=0),
        "spec.activeDeadlineSeconds",
    ),
    _case(
        "negative-replicas",
        "A replica count cannot be negative.",
        _replica_set(replicas=-1),
        "spec.replicas",
    ),
    _case(
        "selector-matches-template",
        "A ReplicaSet selects the pods of its own template.",
        _replica_set(selector={"matchLabels": {"app": "other"}}),
        "spec.template.metadata.labels",
    ),
    _case(
        "template-restarts-always",
        "A ReplicaSet's pods restart always.",
        replica_set("a", 0, template=pod(restartPolicy="Never")),
        "spec.template.spec.restartPolicy",
        "NotSupported",
    ),
)


@on_cluster(CASES)
def test_an_invalid_object_is_refused_and_not_stored(cluster, case):
    resource = next(r for r in (CONFIG_MAPS, PODS, REPLICA_SETS) if r.kind == case.manifest["kind"])
    objects = Objects(cluster, resource)
    with refused(422, "Invalid", case.cause):
        objects.create(case.manifest)
    assert name_of(case.manifest) not in objects.names()
