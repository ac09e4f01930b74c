import signal
import subprocess
import sys

import pytest
from kubernetes import client, config, watch

from podproof import NotSimulated
from podproof.cli import main
from podproof_fixtures.pods import pod


def test_another_client_and_the_test_share_one_cluster(cluster, cluster_kubeconfig):
    core = client.CoreV1Api(config.new_client_from_config(str(cluster_kubeconfig)))
    core.create_namespaced_pod(cluster.namespace, pod("web"))
    events = watch.Watch().stream(core.list_namespaced_pod, cluster.namespace, timeout_seconds=60)
    assert any(event["object"].status.phase == "Running" for event in events)
    cluster.delete(pod("web"))
    cluster.wait_until_gone(pod("web"))
    assert core.list_namespaced_pod(cluster.namespace).items == []
    assert core.api_client.configuration.host.startswith("https://127.0.0.1:")
    assert cluster_kubeconfig.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}])
def test_a_request_without_the_token_gets_401(cluster_kubeconfig, headers):
    api_client = config.new_client_from_config(str(cluster_kubeconfig))
    url = f"{api_client.configuration.host}/version"
    assert api_client.rest_client.pool_manager.request("GET", url, headers=headers).status == 401


@pytest.mark.usefixtures("cluster_kubeconfig")
def test_a_refusal_still_reaches_the_test(cluster):
    with pytest.raises(NotSimulated, match="hostPID"):
        cluster.start(pod(hostPID=True))


def test_serve_runs_until_it_is_stopped_and_takes_its_kubeconfig_away(tmp_path):
    path = tmp_path / "my config"
    path.write_text("# Written by `podproof serve`, which will overwrite it.\nleft: by a kill")
    command = [sys.executable, "-m", "podproof", "serve", "--kubeconfig", path, "--nodes", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert "serving https://127.0.0.1:" in server.stdout.readline()
            core = client.CoreV1Api(config.new_client_from_config(str(path)))
            assert len(core.list_node().items) == 2
        finally:
            server.send_signal(signal.SIGTERM)
            server.communicate()
    assert (server.returncode, list(tmp_path.iterdir())) == (0, [])


def test_serve_refuses_to_overwrite_a_kubeconfig_of_the_users(tmp_path, capsys):
    (tmp_path / "config").write_text("precious")
    assert main(["serve", "--kubeconfig", str(tmp_path / "config")]) == 2
    assert "podproof did not write it" in capsys.readouterr().err
    assert (tmp_path / "config").read_text() == "precious"


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (["--kubeconfig", "new.conf", "--port", "70000"], "not a port"),
        (["--kubeconfig", "absent/new.conf"], "writable folder"),
    ],
)
def test_bad_usage_of_serve_exits_2(tmp_path, flags, advice):
    command = [sys.executable, "-m", "podproof", "serve", *flags]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (done.returncode, advice in done.stderr) == (2, True)
