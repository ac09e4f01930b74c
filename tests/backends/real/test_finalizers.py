"""The clean-up removes the finalizers that the run wrote, and never another controller's."""

import pytest

from podproof.backends.real.clean import Cleaner
from podproof.backends.real.namespaces import finalizers, sweep
from podproof.cluster import driver_of, timeouts
from podproof.errors import SetupError
from podproof.kube.client import JSON_PATCH
from podproof.kube.resources import CONFIG_MAPS, NAMESPACES, NODES, PODS
from podproof_fixtures.controllers import deployment
from podproof_fixtures.nodes import node
from podproof_fixtures.pods import HOLD, pod
from support.machine import eventually

MINE, THEIRS = "example.com/mine", "cloud.example.com/release-the-address"


def config_map(name, *names):
    metadata = {"name": name, "finalizers": list(names)}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}


@pytest.fixture(params=[[], ["team-a"]], ids=["own", "borrowed"])
def backend(request, new_backend, served, monkeypatch):
    monkeypatch.setattr(sweep, "_SECONDS_BETWEEN_SEARCHES", 0)
    served.api.create(NAMESPACES, "", {"metadata": {"name": "team-a"}})
    eventually(lambda: served.names(CONFIG_MAPS, "team-a"))
    backend = new_backend(namespace=request.param)
    backend.start(print, for_cases=False)
    return backend


def test_every_way_to_write_a_finalizer_makes_it_the_runs(backend, served):
    with backend.cluster(None) as cluster:
        client, namespace = driver_of(cluster).http.client, cluster.namespace
        cluster.apply([config_map("created", MINE, HOLD), config_map("a"), config_map("b")])
        client.create(
            CONFIG_MAPS, namespace, {"metadata": {"generateName": "x-", "finalizers": [MINE]}}
        )
        cluster.patch(config_map("a"), {"metadata": {"finalizers": [MINE]}})
        add = [{"op": "add", "path": "/metadata/finalizers", "value": [MINE]}]
        client.patch(CONFIG_MAPS, namespace, "b", add, "", JSON_PATCH)
        cluster.apply(deployment("web", template=pod(metadata={"finalizers": [MINE]})))
        cluster.wait_for_pods(bool)
    backend.stop(print)
    assert set(served.names(CONFIG_MAPS, namespace)) <= {"kube-root-ca.crt"}
    assert served.names(PODS) == []


@pytest.mark.parametrize("kind", [CONFIG_MAPS, PODS, NODES], ids=lambda kind: kind.plural)
def test_anothers_finalizer_stays_and_is_named_until_it_is_forced(
    backend, served, kind, monkeypatch
):
    monkeypatch.setattr(timeouts, "CLEAN_UP", 0.5)
    manifest = {CONFIG_MAPS: config_map("it"), PODS: pod("it"), NODES: node("it")}[kind]
    manifest["metadata"]["finalizers"] = [MINE]
    with backend.cluster(None) as cluster:
        address = kind, cluster.namespace if kind.namespaced else "", "it"
        cluster.apply(manifest)
        cluster.apply(config_map("namesake", THEIRS))
        served.api.patch(*address, {"metadata": {"finalizers": [THEIRS]}})
        # A write that repeats the other controller's finalizer does not make it the run's.
        cluster.patch(manifest, {"metadata": {"finalizers": [MINE, THEIRS]}})

    with pytest.raises(SetupError, match=rf"(?s){kind.kind} it\b.*{THEIRS}.*clean --force"):
        backend.stop(print)
    assert served.api.get(*address)["metadata"]["finalizers"] == [THEIRS]

    backend.record.let_go()
    patient = Cleaner(print)
    patient.clean_local_runs(kept=False)
    assert not patient.is_complete
    assert "it" in served.names(*address[:2])

    monkeypatch.setattr(timeouts, "CLEAN_UP", 60)
    monkeypatch.setattr(finalizers, "_SECONDS_BEFORE_FORCE", 0)
    forcing = Cleaner(print, force=True)
    forcing.clean_local_runs(kept=False)
    assert forcing.is_complete
    assert "it" not in served.names(*address[:2])


def test_a_copy_of_one_of_kubernetes_own_finalizers_is_left_to_its_controller(
    backend, served, monkeypatch
):
    monkeypatch.setattr(timeouts, "CLEAN_UP", 0.5)
    with backend.cluster(None) as cluster:
        cluster.apply(config_map("exported", "service.kubernetes.io/load-balancer-cleanup"))
    with pytest.raises(SetupError, match="load-balancer-cleanup"):
        backend.stop(print)
    assert "exported" in served.names(CONFIG_MAPS, cluster.namespace)
