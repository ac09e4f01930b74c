import pytest

from podproof.fake.reference.replica_status import calculate_status
from podproof.fake.reference.replicas import ReplicaSync
from podproof.fake.simulation.clock import DEFAULT_START, Clock
from podproof.kube.errors import ApiError
from podproof.kube.resources import REPLICA_SETS
from podproof.kube.times import SECOND, timestamp
from podproof_fixtures.controllers import owner_reference, replica_set
from podproof_suites.support.stubs import StubApi, StubRecorder

REFUSED = ApiError(403, "Forbidden", "no")


def owner(replicas, metadata=None, **spec):
    identity = {"namespace": "ns", "uid": "O", "generation": 3}
    return replica_set("web", replicas, metadata=identity | (metadata or {}), **spec)


def pod(name, ready_for=None):
    since = timestamp(DEFAULT_START - (ready_for or 0) * SECOND)
    ready = {"type": "Ready", "status": str(ready_for is not None), "lastTransitionTime": since}
    metadata = {"name": name, "namespace": "ns", "labels": {"app": "web"}}
    metadata["ownerReferences"] = [owner_reference(owner(0))]
    return {"metadata": metadata, "status": {"conditions": [ready]}}


def syncer(api):
    return ReplicaSync(REPLICA_SETS, Clock(), api.client, StubRecorder())


def test_a_sync_creates_at_most_a_burst_and_then_waits_to_see_it():
    api = StubApi()
    sync = syncer(api)
    sync.sync(owner(600), [])
    sync.sync(owner(600), [])
    assert len(api.sent("POST")) == 500


def test_a_sync_deletes_at_most_a_burst():
    api = StubApi()
    syncer(api).sync(owner(0), [pod(str(index)) for index in range(600)])
    assert len(api.sent("DELETE")) == 500


def test_creation_stops_after_the_batch_that_failed():
    api = StubApi(refuse=lambda call: REFUSED if len(api.calls) == 4 else None)
    sync = syncer(api)
    with pytest.raises(ApiError, match=r"^no$"):
        sync.sync(owner(20), [])
    assert len(api.sent("POST")) == 1 + 2 + 4
    assert sync.expectations.get("ns/web").adds == 6
    [failure] = api.sent("PUT")[0].body["status"]["conditions"]
    assert (failure["type"], failure["reason"]) == ("ReplicaFailure", "FailedCreate")


def test_a_terminating_namespace_is_no_failure():
    error = ApiError(403, "Forbidden", "no", {"causes": [{"reason": "NamespaceTerminating"}]})
    api = StubApi(refuse=lambda call: error if call.method == "POST" else None)
    syncer(api).sync(owner(3), [])
    assert len(api.sent("POST")) == 3


def test_failed_deletions_are_no_longer_awaited_and_not_found_is_not_reported():
    errors = {"a": ApiError(404, "NotFound", "gone"), "b": REFUSED}
    api = StubApi(refuse=lambda call: errors.get(call.name))
    sync = syncer(api)
    with pytest.raises(ApiError, match="unable to delete pods: no"):
        sync.sync(owner(0), [*map(pod, "abc")])
    assert sync.expectations.awaited_deletions("ns/web") == {"ns/c"}
    assert api.sent("PUT")[0].body["status"]["conditions"][0]["reason"] == "FailedDelete"


def test_a_deleting_owner_only_reports_its_status():
    api = StubApi()
    syncer(api).sync(owner(5, {"deletionTimestamp": timestamp(0)}), [pod("a")])
    assert [(call.method, call.subresource) for call in api.calls] == [("PUT", "status")]


def test_a_failed_claim_ends_the_sync():
    api, orphan = StubApi(), pod("a")
    del orphan["metadata"]["ownerReferences"]
    with pytest.raises(ApiError, match="can't adopt Pod ns/a"):
        syncer(api).sync(owner(5), [orphan])
    assert [call.method for call in api.calls] == ["GET"]


def test_availability_waits_for_min_ready_seconds():
    api, web = StubApi(), owner(4, minReadySeconds=10)
    web["spec"]["template"]["metadata"]["labels"]["tier"] = "front"
    pods = [pod("a"), pod("b", 2), pod("c", 7), pod("d", 10)]
    pods[0]["metadata"]["labels"]["tier"] = "front"
    assert syncer(api).sync(web, pods) == 3
    assert api.calls[0].body["status"] == {
        "replicas": 4,
        "fullyLabeledReplicas": 1,
        "readyReplicas": 3,
        "availableReplicas": 1,
        "observedGeneration": 3,
    }


def test_an_unchanged_status_is_not_written():
    api = StubApi()
    syncer(api).sync(owner(0) | {"status": {"replicas": 0, "observedGeneration": 3}}, [])
    assert api.calls == []


def test_replica_failure_keeps_the_first_error_until_a_sync_succeeds():
    web = owner(1)
    web["status"] = calculate_status(web, [], REFUSED, 0)
    assert calculate_status(web, [], ApiError(500, "", "other"), 9 * SECOND) == web["status"]
    assert "conditions" not in calculate_status(web, [], None, 0)
