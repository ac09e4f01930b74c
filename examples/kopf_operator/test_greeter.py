import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
GREETING = {"apiVersion": "example.com/v1", "kind": "Greeting", "metadata": {"name": "hello"}}
CONFIG_MAP = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "hello"}}


@pytest.fixture(autouse=True)
def operator(cluster, cluster_kubeconfig):
    cluster.apply(HERE / "crd.yaml")
    kopf = [sys.executable, "-m", "kopf", "run", "--standalone", "--namespace", cluster.namespace]
    environment = os.environ | {"KUBECONFIG": str(cluster_kubeconfig)}
    with subprocess.Popen([*kopf, HERE / "greeter.py"], env=environment) as process:
        yield
        process.terminate()


def reports(message):
    return lambda greeting: greeting.get("status", {}).get("message") == message


def test_the_config_map_follows_its_greeting(cluster):
    cluster.apply(GREETING | {"spec": {}})
    cluster.wait_for(GREETING, reports("Hello, world!"), "greet the default")
    assert cluster.get(CONFIG_MAP)["data"] == {"message": "Hello, world!"}

    cluster.patch(GREETING, {"spec": {"to": "Ada"}})
    cluster.wait_for(GREETING, reports("Hello, Ada!"), "greet Ada")
    assert cluster.get(CONFIG_MAP)["data"] == {"message": "Hello, Ada!"}

    cluster.delete(GREETING)
    cluster.wait_until_gone(CONFIG_MAP)
