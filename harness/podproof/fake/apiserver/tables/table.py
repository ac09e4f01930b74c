"""Turns the reply to a get, a list or a watch into a `Table`."""

import json
from collections.abc import Callable, Sequence

from podproof.fake.apiserver import statuses
from podproof.fake.apiserver.strategy import Strategy
from podproof.fake.apiserver.tables import core, custom, pods, stored, workloads
from podproof.fake.apiserver.tables.columns import AGE, NAME, Column
from podproof.fake.apiserver.wire import Request, Stream, to_line
from podproof.kube.objects import Object

_META = "meta.k8s.io/v1"
_COLUMNS: dict[tuple[str, str], Sequence[Column]] = {
    ("", "ConfigMap"): core.CONFIG_MAP,
    ("", "Event"): core.EVENT,
    ("", "Namespace"): core.NAMESPACE,
    ("", "Node"): core.NODE,
    ("", "Pod"): pods.POD,
    ("", "Secret"): core.SECRET,
    ("", "Service"): core.SERVICE,
    ("apps", "ControllerRevision"): workloads.CONTROLLER_REVISION,
    ("apps", "DaemonSet"): workloads.DAEMON_SET,
    ("apps", "Deployment"): workloads.DEPLOYMENT,
    ("apps", "ReplicaSet"): workloads.REPLICA_SET,
    ("apps", "StatefulSet"): workloads.STATEFUL_SET,
    ("batch", "CronJob"): workloads.CRON_JOB,
    ("batch", "Job"): workloads.JOB,
    ("policy", "PodDisruptionBudget"): workloads.POD_DISRUPTION_BUDGET,
}


class Tabulator:
    def __init__(self, strategy: Strategy, request: Request, now: Callable[[], int]) -> None:
        self._now = now
        self._include = request.query.get("includeObject") or "Metadata"
        if self._include not in ("Metadata", "Object", "None"):
            raise statuses.bad_request(f'unrecognized includeObject value: "{self._include}"')
        declared = [custom.declared(column) for column in strategy.printer_columns]
        kind = (strategy.resource.group, strategy.resource.kind)
        own = None if strategy.is_custom else _COLUMNS.get(kind) or stored.BY_KIND.get(kind[1])
        self._columns = own or (NAME, *(declared or [AGE]))

    def of_object(self, obj: Object) -> Object:
        return self._table({"resourceVersion": obj["metadata"]["resourceVersion"]}, [obj])

    def of_reply(self, reply: Object | Stream, *, is_list: bool) -> Object | Stream:
        if not isinstance(reply, dict):
            return _TableWatch(reply, self)
        return self._table(reply["metadata"], reply["items"]) if is_list else self.of_object(reply)

    def _table(self, metadata: Object, objects: list[Object]) -> Object:
        definitions = [
            {
                "name": c.name,
                "type": c.type,
                "format": c.format,
                "description": "",
                "priority": c.priority,
            }
            for c in self._columns
        ]
        identity = {"kind": "Table", "apiVersion": _META, "metadata": metadata}
        return {**identity, "columnDefinitions": definitions, "rows": [*map(self._row, objects)]}

    def _row(self, obj: Object) -> Object:
        partial = {
            "kind": "PartialObjectMetadata",
            "apiVersion": _META,
            "metadata": obj["metadata"],
        }
        cells = [column.cell(obj, self._now()) for column in self._columns]
        return {"cells": cells, "object": {"Metadata": partial, "Object": obj}.get(self._include)}


class _TableWatch:
    def __init__(self, watch: Stream, tabulator: Tabulator) -> None:
        self.content_type = watch.content_type
        self._watch, self._tabulator = watch, tabulator

    def poll(self) -> bytes:
        events = [json.loads(line) for line in self._watch.poll().splitlines()]
        for event in events:
            if event["type"] not in ("ERROR", "BOOKMARK"):
                event["object"] = self._tabulator.of_object(event["object"])
        return b"".join(map(to_line, events))

    @property
    def finished(self) -> bool:
        return self._watch.finished

    @property
    def wake_at(self) -> int | None:
        return self._watch.wake_at

    def close(self) -> None:
        self._watch.close()
