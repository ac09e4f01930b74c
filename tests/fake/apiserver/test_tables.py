import pytest

from podproof.fake.apiserver.tables import custom, stored
from podproof.fake.apiserver.tables.columns import duration
from podproof.fake.apiserver.tables.pods import POD
from podproof.kube.times import SECOND, timestamp

NOW = 1000 * SECOND
RUNNING = {"state": {"running": {}}, "ready": True, "started": True}


def waiting(reason):
    return {"state": {"waiting": {"reason": reason}}}


def ended(code, reason):
    return {"state": {"terminated": {"exitCode": code, "reason": reason}}}


CRASHING = waiting("CrashLoopBackOff") | {
    "restartCount": 2,
    "lastState": {"terminated": {"finishedAt": timestamp(NOW - 5 * SECOND)}},
}
DONE, HELD = ended(0, "Completed"), waiting("PodInitializing")


@pytest.mark.parametrize(
    ("sidecar", "init", "main", "cells"),
    [
        (HELD, HELD, HELD, ["0/2", "Init:0/2", "0"]),
        (RUNNING, RUNNING, HELD, ["1/2", "Init:1/2", "0"]),
        (RUNNING, CRASHING, HELD, ["1/2", "Init:CrashLoopBackOff", "2 (5s ago)"]),
        (RUNNING, DONE | {"restartCount": 1}, RUNNING, ["2/2", "Running", "0"]),
        (RUNNING, DONE, CRASHING, ["1/2", "CrashLoopBackOff", "2 (5s ago)"]),
        (DONE, DONE, ended(137, "OOMKilled"), ["0/2", "OOMKilled", "0"]),
        (DONE, DONE, DONE, ["0/2", "Completed", "0"]),
    ],
)
def test_a_pods_row_sums_up_its_containers(sidecar, init, main, cells):
    def statuses(**by_name):
        return [{"name": name, "restartCount": 0} | status for name, status in by_name.items()]

    pod = {
        "metadata": {},
        "spec": {
            "initContainers": [{"name": "sidecar", "restartPolicy": "Always"}, {"name": "init"}],
            "containers": [{"name": "main"}],
        },
        "status": {
            "phase": "Running",
            "initContainerStatuses": statuses(sidecar=sidecar, init=init),
            "containerStatuses": statuses(main=main),
        },
    }
    assert [column.cell(pod, NOW) for column in POD[1:4]] == cells


@pytest.mark.parametrize(
    ("seconds", "text"),
    [
        (-2, "<invalid>"),
        (-1, "0s"),
        (119, "119s"),
        (120, "2m"),
        (524, "8m44s"),
        (4700, "78m"),
        (11_000, "3h3m"),
        (180_000, "2d2h"),
    ],
)
def test_a_duration_loses_precision_as_it_grows(seconds, text):
    assert duration(seconds * SECOND) == text


@pytest.mark.parametrize(
    ("path", "kind", "cell"),
    [
        ('.conditions[?(@.type=="Ready")].status', "string", "True"),
        (r".labels.app\.kubernetes\.io/part-of", "string", "shop"),
        (".ports", "string", "[80]"),
        (".ports[0]", "integer", 80),
        (".ports[0]", "boolean", None),
        (".missing", "string", None),
        (".since", "date", "16m"),
    ],
)
def test_a_declared_column_reads_its_path(path, kind, cell):
    obj = {
        "conditions": [{"type": "Synced", "status": "False"}, {"type": "Ready", "status": "True"}],
        "labels": {"app.kubernetes.io/part-of": "shop"},
        "ports": [80],
        "since": timestamp(0),
    }
    assert custom.declared({"name": "X", "type": kind, "jsonPath": path}).cell(obj, NOW) == cell


@pytest.mark.parametrize(
    ("states", "text"),
    [((DONE, ended(1, "Error"), RUNNING), "NotReady"), ((DONE, ended(1, "Error")), "Completed")],
)
def test_a_pods_status_comes_from_its_first_container_that_is_not_running(states, text):
    assert POD[2].cell({"metadata": {}, "status": {"containerStatuses": states}}, NOW) == text


def test_a_network_policys_selector_shows_its_expressions():
    tier = {"key": "tier", "operator": "In", "values": ["db"]}
    policy = {"spec": {"podSelector": {"matchLabels": {"app": "shop"}, "matchExpressions": [tier]}}}
    assert stored.BY_KIND["NetworkPolicy"][1].cell(policy, NOW) == "app=shop,tier in (db)"
