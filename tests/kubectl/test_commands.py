from unittest.mock import ANY

import pytest

UNTIL_STOPPED = "trap exit TERM; echo up; sleep 100000 & wait"
LABELS = {"app": "web"}
TEMPLATE_COLUMNS = {"CONTAINERS": "main", "IMAGES": "busybox:1.36"}


def manifest(api_version, kind, name="web", **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def pod_spec(script=UNTIL_STOPPED, **fields):
    container = {"name": "main", "image": "busybox:1.36", "command": ["sh", "-c", script]}
    return {"containers": [container], **fields}


def pod(script=UNTIL_STOPPED, **fields):
    return manifest("v1", "Pod", spec=pod_spec(script, **fields))


def deployment(script=UNTIL_STOPPED):
    template = {"metadata": {"labels": LABELS}, "spec": pod_spec(script)}
    spec = {"replicas": 2, "selector": {"matchLabels": LABELS}, "template": template}
    return manifest("apps/v1", "Deployment", spec=spec)


def assert_table(rows, *expected):
    assert [list(row.items()) for row in rows] == [list(row.items()) for row in expected]


def test_apply_creates_changes_and_leaves_alone(kubectl):
    def settings(**data):
        return manifest("v1", "ConfigMap", data=data)

    assert kubectl.apply(settings(a="1", b="2")) == "configmap/web created\n"
    assert kubectl.apply(settings(a="3")) == "configmap/web configured\n"
    assert kubectl.apply(settings(a="3")) == "configmap/web unchanged\n"
    assert kubectl("get configmap web -o jsonpath={.data}") == '{"a":"3"}'


def test_apply_rejects_a_typo_in_a_new_object_and_in_a_change(kubectl):
    typo = 'unknown field "spec.restartPolcy"'
    assert typo in kubectl.attempt("apply -f -", pod(restartPolcy="Never")).stderr
    assert kubectl.apply(pod()) == "pod/web created\n"
    change = kubectl.attempt("apply -f -", pod(restartPolcy="Never"))
    assert change.returncode == 1
    assert typo in change.stderr


def test_a_pod_is_waited_for_shown_described_and_deleted(kubectl):
    kubectl.apply(pod())
    assert kubectl("wait --for=condition=Ready pod/web") == "pod/web condition met\n"
    (node,) = kubectl.table("nodes")
    row = {"NAME": "web", "READY": "1/1", "STATUS": "Running", "RESTARTS": "0", "AGE": ANY}
    assert_table(kubectl.table("pods --sort-by=.status.phase"), row)
    wide = {
        "IP": ANY,
        "NODE": node["NAME"],
        "NOMINATED NODE": "<none>",
        "READINESS GATES": "<none>",
    }
    assert_table(kubectl.table("pod web -o wide"), row | wide)
    started = {
        "LAST SEEN": ANY,
        "TYPE": "Normal",
        "REASON": "Started",
        "OBJECT": "pod/web",
        "MESSAGE": ANY,
    }
    assert_table(kubectl.table("events --field-selector reason=Started"), started)
    assert "Started" in kubectl("describe pod web").partition("Events:")[2]
    assert "web" in kubectl("describe nodes").partition("Non-terminated Pods:")[2]
    assert kubectl("logs web") == "up\n"
    assert kubectl("delete pod web").startswith('pod "web" deleted')
    assert "NotFound" in kubectl.attempt("get pod web").stderr


def test_get_watches_a_pod_to_its_end(kubectl):
    kubectl.apply(pod(restartPolicy="Never"))
    kubectl("wait --for=condition=Ready pod/web")
    with kubectl.following("get pods -w") as lines:
        assert [next(lines).split()[2] for _ in range(2)] == ["STATUS", "Running"]
        kubectl("delete pod web")
        assert next(lines).split()[:3] == ["web", "1/1", "Terminating"]
        assert any(line.split()[1] == "0/1" for line in lines)


def test_logs_follows_a_container_to_its_end(kubectl):
    kubectl.apply(pod("trap 'echo down; exit' TERM; echo up; sleep 100000 & wait"))
    kubectl("wait --for=condition=Ready pod/web")
    with kubectl.following("logs -f web") as lines:
        assert next(lines) == "up\n"
        kubectl("delete pod web")
        assert list(lines) == ["down\n"]


def test_a_deployment_is_rolled_out_and_scaled(kubectl):
    for script, outcome in ((UNTIL_STOPPED, "created"), (f"true; {UNTIL_STOPPED}", "configured")):
        assert kubectl.apply(deployment(script)) == f"deployment.apps/web {outcome}\n"
        assert kubectl("rollout status deployment/web").endswith("successfully rolled out\n")
    assert kubectl("scale deployment/web --replicas 3") == "deployment.apps/web scaled\n"
    kubectl("rollout status deployment/web")
    row = {"NAME": "web", "READY": "3/3", "UP-TO-DATE": "3", "AVAILABLE": "3", "AGE": ANY}
    assert_table(kubectl.table("deploy -o wide"), row | TEMPLATE_COLUMNS | {"SELECTOR": "app=web"})
    old, new = ({"NAME": ANY, "DESIRED": n, "CURRENT": n, "READY": n, "AGE": ANY} for n in "03")
    assert_table(kubectl.table("rs --sort-by=.spec.replicas"), old, new)
    assert "3 desired | 3 updated | 3 total | 3 available" in kubectl("describe deployment web")
    kubectl("delete deployment web --cascade=foreground")
    assert kubectl("get pods,rs -o name") == ""


def test_a_job_is_waited_for_and_its_log_read(kubectl):
    template = {"spec": pod_spec("echo done", restartPolicy="Never")}
    kubectl.apply(manifest("batch/v1", "Job", spec={"template": template}))
    kubectl("wait --for=condition=Complete job/web")
    row = {"NAME": "web", "STATUS": "Complete", "COMPLETIONS": "1/1", "DURATION": ANY, "AGE": ANY}
    assert_table(kubectl.table("jobs -o wide"), row | TEMPLATE_COLUMNS | {"SELECTOR": ANY})
    assert kubectl("logs job/web") == "done\n"
    assert "1 Succeeded" in kubectl("describe job web")


@pytest.mark.parametrize(
    ("obj", "cells"),
    [
        (manifest("v1", "ConfigMap", data={"a": ""}, binaryData={"b": ""}), {"DATA": "2"}),
        (manifest("v1", "Secret", stringData={"a": "b"}), {"TYPE": "Opaque", "DATA": "1"}),
        (manifest("v1", "Namespace"), {"STATUS": "Active"}),
        (
            manifest("v1", "Service", spec={"clusterIP": "None", "ports": [{"port": 80}]}),
            {
                "TYPE": "ClusterIP",
                "CLUSTER-IP": "None",
                "EXTERNAL-IP": "<none>",
                "PORT(S)": "80/TCP",
            },
        ),
        (manifest("v1", "ServiceAccount"), {"SECRETS": "0"}),
    ],
    ids=lambda value: value.get("kind", ""),
)
def test_other_kinds_are_shown_and_described(kubectl, obj, cells):
    kubectl.apply(obj)
    assert_table(kubectl.table(f"{obj['kind']} web"), {"NAME": "web", **cells, "AGE": ANY})
    assert kubectl(f"describe {obj['kind']} web").split()[:2] == ["Name:", "web"]


def test_a_list_is_applied(kubectl):
    output = kubectl.apply(manifest("v1", "ConfigMap"), manifest("v1", "Secret"))
    assert output == "configmap/web created\nsecret/web created\n"


def test_a_custom_resource_has_its_declared_columns_and_fields(kubectl):
    spec = {"type": "object", "properties": {"size": {"type": "integer"}}}
    version = {
        "name": "v1",
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}},
        "additionalPrinterColumns": [
            {"name": "Size", "type": "integer", "jsonPath": ".spec.size"},
            {"name": "Kind", "type": "string", "jsonPath": ".kind", "priority": 1},
        ],
    }
    names = {"kind": "Widget", "plural": "widgets"}
    definition = {
        "group": "example.com",
        "scope": "Namespaced",
        "names": names,
        "versions": [version],
    }
    kubectl.apply(
        manifest(
            "apiextensions.k8s.io/v1",
            "CustomResourceDefinition",
            "widgets.example.com",
            spec=definition,
        )
    )
    kubectl("wait --for=condition=Established crd/widgets.example.com")

    def widget(**spec):
        return manifest("example.com/v1", "Widget", spec=spec)

    assert 'unknown field "spec.sise"' in kubectl.attempt("apply -f -", widget(sise=1)).stderr
    for size, outcome in ((1, "created"), (2, "configured"), (2, "unchanged")):
        assert kubectl.apply(widget(size=size)) == f"widget.example.com/web {outcome}\n"
    assert_table(kubectl.table("widgets"), {"NAME": "web", "SIZE": "2"})
    assert_table(kubectl.table("widgets -o wide"), {"NAME": "web", "SIZE": "2", "KIND": "Widget"})
