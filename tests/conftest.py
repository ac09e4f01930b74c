import pytest

from podproof import FakeCluster


@pytest.fixture
def cluster():
    """The harness's own tests are about the fake, whatever backend the run was given."""
    with FakeCluster() as fake:
        yield fake
