import pytest

from podproof import ApiError
from podproof.cluster import driver_of
from podproof.runner.evidence import explain_failure
from support.reports import result


@pytest.mark.parametrize(
    ("refused", "message"),
    [("events", "[redacted] and [redacted]"), ("secrets", "[redacted] and hunter2")],
)
def test_a_refused_request_does_not_stop_the_redaction(cluster, monkeypatch, refused, message):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}}
    cluster.apply(secret | {"stringData": {"password": "hunter2"}})
    cluster.api_client.configuration.api_key["BearerToken"] = "Bearer made-up-token"
    client = driver_of(cluster).http.client
    send = client.send

    def refuse(call):
        if call.resource.plural == refused:
            raise ApiError(403, "Forbidden", "forbidden")
        return send(call)

    monkeypatch.setattr(client, "send", refuse)
    failed = result("failed", message="made-up-token and hunter2")
    explain_failure(failed, cluster)
    assert failed.message == message
