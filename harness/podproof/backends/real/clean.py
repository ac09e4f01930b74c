"""`podproof clean`: removes what killed runs left, and spares the runs that are still live."""

import shutil
from collections import defaultdict
from pathlib import Path

from podproof.backends.backend import Say
from podproof.backends.real.connection.housekeeping import for_housekeeping
from podproof.backends.real.connection.http import RealHttpApi
from podproof.backends.real.connection.kubeconfig import connect
from podproof.backends.real.kind import command as kind_command
from podproof.backends.real.namespaces import borrowed
from podproof.backends.real.namespaces.heartbeat import DEAD_AFTER_SECONDS, seconds_silent
from podproof.backends.real.namespaces.sweep import sweep
from podproof.backends.real.state import RunRecord, state_folder
from podproof.cluster import labels
from podproof.errors import Inconclusive, SetupError, UsageError
from podproof.kube.errors import ApiError
from podproof.kube.objects import labels_of
from podproof.kube.resources import NAMESPACES


def clean_local_runs(say: Say, *, kept: bool) -> bool:
    """Finish every dead run that this user started here. Returns whether all went well."""
    dead, in_use, complete = [], set(), True
    for record in RunRecord.all():
        if record.take_over():
            dead.append(record)
        else:
            say(f"run {record.id} is still live: spared")
            in_use.add(record.whereabouts().get("kept", ""))
    for record in dead:
        try:
            _finish(record, in_use, say)
            record.remove()
        except (ApiError, Inconclusive, SetupError, UsageError) as error:
            say(f"could not clean up run {record.id}: {error}")
            say(f"if its cluster no longer exists, remove {record.folder}")
            complete = False
    for folder in sorted(state_folder("kept").glob("*")):
        if folder.name in in_use:
            say(f"{folder.name} is in use: spared")
        elif kept:
            _delete_kept(folder, say)
        else:
            say(f"{folder.name} was kept: spared, without --kept")
    return complete


def clean_cluster(files: list[Path], context: str, say: Say) -> None:
    """Remove from one cluster the runs of any machine whose heartbeat has stopped."""
    http = for_housekeeping(RealHttpApi(connect(files, context)))
    runs = defaultdict(list)
    for namespace in http.client.list(NAMESPACES, labelSelector=labels.RUN)["items"]:
        runs[labels_of(namespace)[labels.RUN]].append(namespace)
    for run, namespaces in runs.items():
        silence = seconds_silent(namespaces)
        if silence < DEAD_AFTER_SECONDS:
            say(f"run {run} was live {silence:.0f} s ago: spared until {DEAD_AFTER_SECONDS} s")
        else:
            say(f"removing what run {run} left on {http.server}")
            sweep(http, labels.RUN, run, say)


def _finish(record: RunRecord, in_use: set[str], say: Say) -> None:
    where = record.whereabouts()
    if not where:
        return
    if "kind" in where:
        say(f"deleting kind cluster {where['kind']}")
        kind_command.clusters()
        kind_command.delete(where["kind"], record.folder / "kubeconfig")
        return
    if "kept" in where:
        folder = state_folder("kept", where["kept"])
        if not (folder / "ready").exists() or folder.name not in kind_command.clusters():
            if folder.name not in in_use:  # Or else a live run is making it anew.
                _delete_kept(folder, say)
            return
        where = {"kubeconfig": [folder / "kubeconfig"], "context": f"kind-{folder.name}"}
    files = [Path(file) for file in where["kubeconfig"]]
    http = for_housekeeping(RealHttpApi(connect(files, where["context"])))
    say(f"removing what run {record.id} left on {http.server}")
    if namespaces := where.get("namespaces"):
        borrowed.remove_run(http, namespaces, record.id, say)
    else:
        sweep(http, labels.RUN, record.id, say)


def _delete_kept(folder: Path, say: Say) -> None:
    say(f"deleting kind cluster {folder.name}")
    if folder.name in kind_command.clusters():
        kind_command.delete(folder.name, folder / "kubeconfig")
    shutil.rmtree(folder, ignore_errors=True)
