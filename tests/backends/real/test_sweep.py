import time

from podproof.backends.real import labels, sweep
from podproof.backends.real.clean import clean_cluster, clean_local_runs
from podproof.backends.real.state import RunRecord, state_folder
from podproof.kube.resources import CONFIG_MAPS, NAMESPACES, NODES
from support.served_cluster import reply

HELD = {"name": "held", "finalizers": ["example.com/hold"]}


def test_finalizers_of_any_kind_are_lifted(new_backend, served, as_found, monkeypatch):
    monkeypatch.setattr(sweep, "_SECONDS_BEFORE_DIGGING", 0)
    served.api.create(NAMESPACES, "", {"metadata": HELD | {"labels": {labels.RUN: "mine"}}})
    served.api.create(CONFIG_MAPS, "held", {"metadata": HELD})
    sweep.sweep(new_backend().driver.http, labels.RUN, "mine", print)
    as_found()


def test_an_api_that_ignores_selectors_loses_nothing(new_backend, served, as_found):
    served.intercept = lambda request: request.query.clear()
    sweep.sweep(new_backend().driver.http, labels.RUN, "mine", print)
    as_found()


def test_a_user_without_rights_to_pods_can_still_clean_up(new_backend, served, as_found):
    backend = new_backend()
    backend.start(print, for_cases=False)
    served.intercept = lambda r: reply(403, {"message": "no"}) if "/pods" in r.path else None
    backend.stop(print)
    as_found()


def test_a_run_of_another_machine_is_removed_once_its_heartbeat_stops(served, config_file):
    for run, age in {"dead": 3600, "live": 10}.items():
        metadata = {"name": run, "labels": {labels.RUN: run}}
        beat = {"annotations": {labels.HEARTBEAT: str(int(time.time()) - age)}}
        served.api.create(NAMESPACES, "", {"metadata": metadata | beat})
        served.api.create(NODES, "", {"metadata": metadata})
    clean_cluster([config_file], "test", print)
    for resource in (NAMESPACES, NODES):
        assert {"dead", "live", "theirs"} & set(served.names(resource)) == {"live", "theirs"}


def leave_record(run_id, text):
    state_folder("runs", run_id).mkdir(parents=True)
    state_folder("runs", run_id, "run.json").write_text(text)


def test_a_damaged_record_does_not_stop_the_others(machine):
    leave_record("a", "")
    leave_record("b", '{"kind": "podproof-b"}')
    said = []
    assert not clean_local_runs(said.append, kept=False)
    assert "damaged" in said[0]
    assert machine.records() == ["a"]


def test_a_kept_cluster_that_a_live_run_is_creating_is_spared(kind):
    (kind.folder / "clusters" / "shared").touch()
    state_folder("kept", "shared").mkdir(parents=True)
    leave_record("dead", '{"kept": "shared"}')
    live = RunRecord("live")
    live.open({"kept": "shared"})
    assert clean_local_runs(print, kept=True)
    assert kind.clusters() == ["shared"]
    live.remove()
