import pytest
from hypothesis.internal.conjecture import providers

from podproof import FakeCluster

# Hypothesis mixes the literals of all local source into what it draws, and has no setting to stop
# it. Any edit would then change what a seed generates.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture
def cluster():
    """The harness's own tests are about the fake, whatever backend the run was given."""
    with FakeCluster() as fake:
        yield fake
