import socket
import threading
import time
from contextlib import closing
from time import monotonic, sleep

import pytest
from kubernetes import client, config
from kubernetes.config import load_incluster_config, load_kube_config
from kubernetes.stream import stream

from podproof import FakeCluster
from podproof.backends.fake import cooperating
from podproof.backends.real.connection.kubeconfig import connect
from podproof.cluster.unmodified.default_client import as_default
from podproof.cluster.unmodified.virtual_waits import on_virtual_time
from podproof.kube.resources import NAMESPACES
from podproof_fixtures.pods import container, pod
from support.served_cluster import ServedCluster, kubeconfig


def pod_names(cluster, api_client=None):
    listed = client.CoreV1Api(api_client).list_namespaced_pod(cluster.namespace)
    return [found.metadata.name for found in listed.items]


@pytest.mark.parametrize(
    "configure",
    [
        lambda: None,
        load_kube_config,
        load_incluster_config,
        config.load_config,
        lambda: load_kube_config("/no/such/file", context="production"),
        config.new_client_from_config,
    ],
)
def test_however_code_configures_its_client_it_reaches_the_cluster(cluster_as_default, configure):
    cluster_as_default.apply(pod("web"))
    assert pod_names(cluster_as_default, configure()) == ["web"]


def test_the_current_context_has_the_tests_namespace(cluster_as_default):
    _, current = config.list_kube_config_contexts()
    assert current["context"]["namespace"] == cluster_as_default.namespace


def test_a_client_built_earlier_is_redirected_only_meanwhile(cluster, tmp_path):
    default = client.Configuration.get_default_copy().host
    with closing(ServedCluster()) as elsewhere:
        (tmp_path / "kubeconfig").write_text(kubeconfig(elsewhere.url))
        earlier = config.new_client_from_config(str(tmp_path / "kubeconfig"))
        cluster.apply(pod("web"))
        with as_default(cluster.api_client, cluster.namespace):
            load_kube_config()
            assert pod_names(cluster, earlier) == ["web"]
        assert pod_names(cluster, earlier) == []
    assert client.Configuration.get_default_copy().host == default


def host_name(cluster, name, api_client=None):
    execute = client.CoreV1Api(api_client).connect_get_namespaced_pod_exec
    return stream(execute, name, cluster.namespace, command=["hostname"], stdout=True).strip()


def test_other_clusters_keep_their_own_clients(cluster_module, cluster_as_default):
    with FakeCluster() as later:
        clusters = {"earlier": cluster_module, "default": cluster_as_default, "later": later}
        for name, cluster in clusters.items():
            cluster.start(pod(name))
        for name, cluster in clusters.items():
            assert pod_names(cluster, cluster.api_client) == [name]
            assert host_name(cluster, name, cluster.api_client) == name
        assert pod_names(cluster_as_default) == ["default"]


def test_a_real_backends_clients_keep_their_server(cluster, tmp_path):
    with closing(ServedCluster()) as served:
        served.api.create(NAMESPACES, "", {"metadata": {"name": "served"}})
        (tmp_path / "kubeconfig").write_text(kubeconfig(served.url))
        earlier = connect([tmp_path / "kubeconfig"], "test")
        with as_default(cluster.api_client, cluster.namespace):
            for api_client in (earlier, connect([tmp_path / "kubeconfig"], "test")):
                assert client.CoreV1Api(api_client).read_namespace("served")


def test_a_client_kept_from_an_earlier_test_follows_the_default(cluster):
    with FakeCluster() as first, as_default(first.api_client, first.namespace):
        kept = client.ApiClient()
    cluster.start(pod("web"))
    with as_default(cluster.api_client, cluster.namespace):
        assert pod_names(cluster, kept) == [host_name(cluster, "web", kept)] == ["web"]


def test_a_websocket_does_not_escape_to_the_clients_own_server(cluster_as_default):
    with socket.socket() as own_server:
        own_server.bind(("127.0.0.1", 0))
        own = client.Configuration(host=f"http://127.0.0.1:{own_server.getsockname()[1]}")
        own.proxy = None
        core = client.CoreV1Api(client.ApiClient(own))
        web = cluster_as_default.start(pod("web"))
        address = "web", web["metadata"]["namespace"]
        said = stream(core.connect_get_namespaced_pod_exec, *address, command=["pwd"], stdout=True)
    assert said == "/\n"


@pytest.mark.usefixtures("cluster_time")
def test_polling_code_runs_on_virtual_time(cluster):
    job = cluster.apply(pod("job", container(script="sleep 3000"), restartPolicy="Never"))
    began = time.time(), monotonic()
    while cluster.get(job)["status"]["phase"] != "Succeeded":
        sleep(500)
        time.sleep(500)
    assert time.time() - began[0] >= 4000
    assert monotonic() - began[1] >= 4000


def test_earlier_threads_and_later_code_sleep_for_real(cluster):
    real, go = time.sleep, threading.Event()
    earlier = threading.Thread(target=lambda: (go.wait(), time.sleep(0.001)))
    earlier.start()
    began = cluster.now()
    with cooperating(cluster) as threads, on_virtual_time(threads):
        go.set()
        earlier.join()
        kept = time.sleep
        time.sleep(7)
    kept(0.002)
    assert (cluster.now() - began).total_seconds() == 7
    assert time.sleep is sleep is real
