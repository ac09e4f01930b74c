"""A write whose reply is lost happens once, and its caller gets the true answer or none."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from kubernetes.client import CoreV1Api

from podproof.backends.real.connection import retries
from podproof.errors import Inconclusive
from podproof.kube.client import JSON_PATCH, MERGE_PATCH, Call
from podproof.kube.errors import ApiError
from podproof.kube.resources import CONFIG_MAPS, PODS
from support.flaky import FAULTS, Flaky, spoil
from support.served_cluster import reply

HOME = "theirs"
SPEC = {"containers": [{"name": "c", "image": "c"}], "schedulerName": "none"}
APPEND = [{"op": "add", "path": "/metadata/finalizers/-", "value": "example.com/more"}]


def named(name, **metadata):
    return {"metadata": {"name": name, **metadata}}


WRITES = {
    "create": lambda c: c.create(CONFIG_MAPS, HOME, named("new")),
    "generate": lambda c: c.create(CONFIG_MAPS, HOME, {"metadata": {"generateName": "new-"}}),
    "patch": lambda c: c.patch(CONFIG_MAPS, HOME, "plain", {"data": {"a": "b"}}),
    "status": lambda c: c.patch(PODS, "default", "pod", {"status": {"phase": "Failed"}}, "status"),
    "append": lambda c: c.patch(CONFIG_MAPS, HOME, "held", APPEND, "", JSON_PATCH),
    "update": lambda c: c.update(
        CONFIG_MAPS, HOME, c.get(CONFIG_MAPS, HOME, "plain") | {"data": {"a": "b"}}
    ),
    "delete": lambda c: c.delete(CONFIG_MAPS, HOME, "plain"),
    "delete held": lambda c: c.delete(CONFIG_MAPS, HOME, "held"),
    "let go": lambda c: c.patch(
        CONFIG_MAPS, HOME, "going", {"metadata": {"finalizers": None}}, "", MERGE_PATCH
    ),
}
REFUSALS = {
    "AlreadyExists": lambda c: c.create(CONFIG_MAPS, HOME, named("plain")),
    "NotFound": lambda c: c.delete(CONFIG_MAPS, HOME, "absent"),
    "Conflict": lambda c: c.update(CONFIG_MAPS, HOME, named("plain", resourceVersion="1")),
    "Invalid": lambda c: c.create(CONFIG_MAPS, HOME, named("Not,valid")),
}


@pytest.fixture
def driver(new_backend, monkeypatch):
    monkeypatch.setattr(retries, "_PAUSES", (0,) * 9)
    return new_backend().driver


@pytest.fixture
def client(driver, served):
    served.api.create(CONFIG_MAPS, HOME, named("plain"))
    for name in ("held", "going"):
        served.api.create(CONFIG_MAPS, HOME, named(name, finalizers=["example.com/hold"]))
    served.api.delete(CONFIG_MAPS, HOME, "going")
    return driver.http.client


def lose_next_write(served, fault, then=lambda: None):
    """Returns a list that collects the cluster's own replies to writes."""
    replies, faults, handle = [], [fault], served.handle

    def noting(request):
        answer = handle(request)
        if request.method != "GET":
            replies.append(json.loads(answer.body))
        return answer

    def intercept(request):
        if request.method == "GET" or not faults:
            return None
        spoilt = spoil(served, request, faults.pop())
        then()
        return spoilt

    served.handle, served.intercept = noting, intercept
    return replies


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("write", WRITES)
def test_it_happens_once_and_gives_the_servers_reply(client, served, write, fault):
    if write == "status":
        served.api.create(PODS, "default", named("pod") | {"spec": SPEC})
    replies = lose_next_write(served, fault)
    answer = WRITES[write](client)
    if write == "let go":  # That version was never stored, so its number and owners are unknown.
        for each in (answer, *replies):
            each["metadata"] |= dict.fromkeys(("resourceVersion", "managedFields"))
    assert [answer] == replies


@pytest.mark.parametrize("fault", ["cut before", "cut after"])
@pytest.mark.parametrize("reason", REFUSALS)
def test_a_refusal_stays_a_refusal(client, served, reason, fault):
    lose_next_write(served, fault)
    with pytest.raises(ApiError) as raised:
        REFUSALS[reason](client)
    assert raised.value.reason == reason


@pytest.mark.parametrize("write", ["create", "patch"])
def test_the_reply_is_the_same_though_the_object_is_gone_by_then(client, served, write):
    name = "new" if write == "create" else "plain"
    replies = lose_next_write(
        served, "cut after", lambda: served.api.delete(CONFIG_MAPS, HOME, name)
    )
    assert [WRITES[write](client)] == replies
    assert name not in served.names(CONFIG_MAPS, HOME)


def test_someone_elses_change_is_not_taken_for_the_write(client, served):
    def relabel():
        served.api.patch(CONFIG_MAPS, HOME, "plain", named("plain", labels={"by": "them"}))

    lose_next_write(served, "cut before", relabel)
    assert WRITES["patch"](client)["data"] == {"a": "b"}


def test_someone_elses_generated_object_is_not_taken_for_ours(client, served):
    def generate(api, by):
        metadata = {"generateName": "new-", "labels": {"by": by}}
        return api.create(CONFIG_MAPS, HOME, {"metadata": metadata})

    lose_next_write(served, "cut before", lambda: generate(served.api, "them"))
    assert generate(client, "us")["metadata"]["labels"] == {"by": "us"}


def test_a_write_that_lands_late_is_not_refused_for_its_own_doing(client, served):
    delayed = []

    def intercept(request):
        if request.method == "POST" and not delayed:
            delayed.append(request)
            return b""
        if request.method == "POST":
            delayed.append(json.loads(served.handle(delayed[0]).body))
        return None

    served.intercept = intercept
    assert WRITES["create"](client) == delayed[1]


def test_of_two_racing_creates_not_both_succeed(client, served):
    def race():
        with ThreadPoolExecutor() as rival:
            rival.submit(WRITES["create"], client).result()

    lose_next_write(served, "cut before", race)
    with pytest.raises(Inconclusive, match="another write"):
        WRITES["create"](client)


def test_a_change_that_may_be_its_doing_gives_no_verdict(client, served):
    def overwrite():
        served.api.patch(CONFIG_MAPS, HOME, "plain", {"data": {"a": "as a webhook has it"}})

    replies = lose_next_write(served, "cut before", overwrite)
    with pytest.raises(Inconclusive, match=r"reply to PATCH .*/plain was lost"):
        WRITES["patch"](client)
    assert not replies


def test_what_cannot_be_read_back_is_not_repeated(client, served):
    served.intercept = lambda r: reply(403, {"message": "no"}) if r.method == "GET" else b""
    with pytest.raises(Inconclusive, match="no reading back"):
        WRITES["append"](client)
    assert [request.method for request in served.requests].count("PATCH") == 1


def test_a_write_that_may_still_be_running_is_not_repeated(client, served):
    served.intercept = lambda r: reply(504, {"message": "slow"}) if r.method == "POST" else None
    with pytest.raises(ApiError, match="slow"):
        WRITES["generate"](client)
    assert [request.method for request in served.requests].count("POST") == 1


@pytest.mark.parametrize("code", [429, 500])
def test_a_disruption_budgets_answer_is_not_retried(client, served, code):
    refusal = reply(code, {"kind": "Status", "message": "budget"})
    served.intercept = lambda request: refusal if request.method == "POST" else None
    with pytest.raises(ApiError, match="budget"):
        client.send(Call("POST", PODS, HOME, "pod", "eviction", body={}))
    assert [request.method for request in served.requests].count("POST") == 1


def test_the_official_client_recovers_too(driver, served):
    replies = lose_next_write(served, "cut midway")
    created = CoreV1Api(driver.api_client).create_namespaced_config_map(HOME, named("new"))
    assert [created.metadata.uid] == [each["metadata"]["uid"] for each in replies]


def test_a_run_through_a_flaky_proxy_conforms(machine, existing, served, as_found):
    served.intercept = flaky = Flaky(served, seed=1, rate=0.1)
    run = machine.podproof("run", "controller_ref", "pod_conditions", *existing)
    assert run.finish() == 0
    as_found()
    assert {"GET", "POST"} <= flaky.spoilt.keys()
