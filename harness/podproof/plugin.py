"""The pytest plugin: the `cluster` fixture and the `--podproof-*` flags.

pytest loads this in every project where podproof is installed, so it imports next to nothing
until a test asks for a cluster or a flag asks for a real backend.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from podproof.errors import UsageError
from podproof.options import FLAGS, Options, add_flags

if TYPE_CHECKING:
    from podproof.cluster import Cluster


def pytest_addoption(parser: pytest.Parser) -> None:
    add_flags(parser.getgroup("podproof").addoption, FLAGS, prefix="podproof-")


def pytest_configure(config: pytest.Config) -> None:
    try:
        if Options.from_arguments(config.option).backend != "fake":
            from podproof.runner.run import Run

            Run.of(config)
    except UsageError as error:
        raise pytest.UsageError(str(error)) from None


@pytest.fixture
def cluster(request: pytest.FixtureRequest) -> "Iterator[Cluster]":
    """A fresh namespace on the backend that `--podproof-backend` picks: by default the fake."""
    from podproof.runner.run import Run

    with Run.of(request.config).cluster_for(request.node) as cluster:
        yield cluster
