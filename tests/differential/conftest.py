from pathlib import Path
from uuid import uuid4

import pytest

from differential.servers import Real
from podproof.backends.real.connection.kubeconfig import connect
from podproof.backends.real.kind import command as kind_command
from podproof.files import read_yaml
from podproof.kube.client import JSON
from podproof.kube.resources import SERVICE_ACCOUNTS


def pytest_addoption(parser):
    add = parser.getgroup("differential").addoption
    add("--differential-requests", type=int, default=20_000, help="compare at least this many")
    add("--differential-seed", type=int, default=0)
    add("--differential-image", help="the node image of the kind cluster that is made")
    add("--differential-kubeconfig", type=Path, help="use this cluster, made from kind.yaml")


@pytest.fixture
def real_kubeconfig(pytestconfig, tmp_path):
    if given := pytestconfig.getoption("differential_kubeconfig"):
        yield given.absolute()
        return
    name, kubeconfig = f"podproof-differential-{uuid4().hex[:8]}", tmp_path / "kubeconfig"
    image = pytestconfig.getoption("differential_image")
    config = Path(__file__).with_name("kind.yaml")
    kind_command.clusters()
    try:
        # With no network plugin the node is never Ready, and only the API server is needed.
        kind_command.create(name, kubeconfig, image, config, print, wait="0s")
        yield kubeconfig
    finally:
        kind_command.delete(name, kubeconfig)


@pytest.fixture
def real(real_kubeconfig, tmp_path):
    context = read_yaml(real_kubeconfig).get("current-context")
    server = Real(connect([real_kubeconfig], context, tmp_path))
    # Only the controller manager makes this account.
    account = server.send("GET", SERVICE_ACCOUNTS.path("default", "default"), {}, None, JSON)
    if account["code"] != 404:
        pytest.fail(
            f"{context} runs controllers, which would race with the requests: "
            "make the cluster from tests/differential/kind.yaml"
        )
    return server
