import pytest

from podproof import FakeCluster
from podproof.kube import known_secrets
from podproof.reporting import redaction


@pytest.fixture
def cluster():
    """The harness's own tests are about the fake, whatever backend the run was given."""
    with FakeCluster() as fake:
        yield fake


@pytest.fixture(autouse=True)
def no_known_secrets(monkeypatch):
    """What one test takes for a secret must not be hidden in the output of the next."""
    monkeypatch.setattr(known_secrets, "_secrets", {})
    monkeypatch.setattr(known_secrets, "_public_names", set())
    monkeypatch.setattr(redaction, "_index", redaction._Index())
