import json
import threading

import pytest
from urllib3 import Timeout

from podproof.backends.real.connection import retries
from podproof.backends.real.namespaces.finalizers import Finalizers
from podproof.backends.real.namespaces.sweep import Sweep
from podproof.cluster import labels
from podproof.fake.apiserver import Response
from podproof.kube import discovery
from podproof.kube.resources import NAMESPACES, PRIORITY_CLASSES
from support.served_cluster import reply


def sweep_mine(backend, say=print):
    Sweep(backend.driver.http, Finalizers(), labels.RUN, "mine").finish(say)


def test_an_api_that_ignores_selectors_loses_nothing(new_backend, served, as_found):
    served.intercept = lambda request: request.query.clear()
    sweep_mine(new_backend())
    as_found()


GROUP = "/apis/theirs.example/v1"
THINGS = {"name": "things", "kind": "Thing", "namespaced": False, "verbs": ["list"]}
BROKEN_GROUPS = {
    "null verbs": (GROUP, reply(200, {"resources": [THINGS | {"verbs": None}]})),
    "null resources": (GROUP, reply(200, {"resources": None})),
    "odd resources": (GROUP, reply(200, {"resources": [1, {}, {"name": 2}]})),
    "null items": (f"{GROUP}/things", reply(200, {"items": None})),
    "odd items": (f"{GROUP}/things", reply(200, {"items": [1, {}, {"metadata": None}]})),
    **{
        f"{name} from {path}": (path, answer)
        for path in (GROUP, f"{GROUP}/things")
        for name, answer in {
            "500": reply(500, {"message": "broken"}),
            "garbage": Response(200, b"\xff<garbage"),
            "a list": reply(200, []),
            "silence": None,
        }.items()
    },
}


@pytest.mark.parametrize("fault", BROKEN_GROUPS)
def test_other_peoples_groups_cannot_break_it(new_backend, served, as_found, monkeypatch, fault):
    monkeypatch.setattr(retries, "PAUSES", (0, 0))
    monkeypatch.setattr(discovery, "BRIEF", Timeout(total=2))
    (path, answer), over = BROKEN_GROUPS[fault], threading.Event()

    def intercept(request):
        if request.path == "/apis":
            theirs = {"preferredVersion": {"groupVersion": "theirs.example/v1"}, "versions": None}
            groups = json.loads(served.handle(request).body)["groups"]
            return reply(200, {"groups": [theirs, {"name": "empty.example"}, *groups]})
        if request.path == path:
            return answer or (over.wait() and b"")
        return reply(200, {"resources": [THINGS]}) if request.path == GROUP else None

    mine = {"metadata": {"name": "mine", "labels": {labels.RUN: "mine"}}}
    served.api.create(NAMESPACES, "", mine)
    served.api.create(PRIORITY_CLASSES, "", mine | {"value": 1})
    served.intercept, said = intercept, []
    sweep_mine(new_backend(), said.append)
    over.set()
    as_found()
    assert "mine" not in served.names(PRIORITY_CLASSES)
    is_named = any("could not search all of theirs.example/v1" in line for line in said)
    assert is_named == fault.startswith(("500", "garbage", "silence"))


def test_an_empty_namespace_that_waits_for_a_broken_group_is_named(new_backend, served):
    conditions = [
        {"type": "NamespaceDeletionDiscoveryFailure", "status": "True", "message": "metrics: 503"},
        {"type": "NamespaceDeletionContentFailure", "status": "False"},
        {"type": "NamespaceContentRemaining", "status": "False"},
    ]
    metadata = {"name": "mine", "labels": {labels.RUN: "mine"}, "deletionTimestamp": "then"}
    stuck = reply(200, {"items": [{"metadata": metadata, "status": {"conditions": conditions}}]})
    served.intercept, said = lambda r: stuck if r.path == "/api/v1/namespaces" else None, []
    sweep_mine(new_backend(), said.append)
    assert said == ["emptied mine, which Kubernetes will remove once this is mended: metrics: 503"]


def test_a_user_without_rights_to_pods_can_still_clean_up(new_backend, served, as_found):
    backend = new_backend()
    backend.start(print, for_cases=False)
    served.intercept = lambda r: reply(403, {"message": "no"}) if "/pods" in r.path else None
    backend.stop(print)
    as_found()
