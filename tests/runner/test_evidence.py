import pytest

from support.commands import cases_in

CASE = """
from podproof import ApiError
from podproof.cases import cluster_case
from podproof.cluster import driver_of
from podproof.kube.known_secrets import remember
from podproof_fixtures.pods import container, pod

@cluster_case("demo/leaks")
def test_leaks(cluster):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}}
    cluster.apply(secret | {"stringData": {"password": "hunter2"}})
    cluster.start(pod("web", container(script="echo logged; sleep 99")))
    remember("made-up-token")
    client = driver_of(cluster).http.client
    send = client.send

    def refuse(call):
        if call.resource.plural == REFUSED:
            raise ApiError(403, "Forbidden", "forbidden")
        return send(call)

    client.send = refuse
    raise AssertionError("made-up-token and hunter2")
"""


@pytest.mark.parametrize("refused", ["events", "secrets"])
def test_a_refused_request_does_not_stop_the_redaction(pytester, refused):
    pytester.makepyfile(CASE.replace("REFUSED", repr(refused)))
    pytester.runpytest_subprocess("-p", "podproof.runner.gate", "--podproof-report=out")

    failed = cases_in(pytester.path / "out")["demo/leaks"]
    assert failed["message"].partition("\n")[0] == "[redacted] and [redacted]"
    assert failed["pods"][0]["containers"][0]["log"] == "logged\n"
