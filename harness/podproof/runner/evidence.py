"""Gathers what a report shows of a case, while its namespace still exists."""

import base64
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress

import pytest

from podproof.cluster import Cluster, driver_of, observer_of, secrets_sent_by
from podproof.cluster.profile.shaping import PROBES
from podproof.cluster.timeline.describe import describe_event
from podproof.cluster.timeline.record import record_of
from podproof.kube.errors import ApiError
from podproof.kube.objects import Object, dig, uid_of
from podproof.kube.pods import all_containers
from podproof.kube.resources import PODS, SECRETS
from podproof.reporting.text import redactor
from podproof.verdict.results import Result

_LOG_QUERY = {"tailLines": "40", "limitBytes": "8000"}
_MOST_PODS_WITH_LOGS = 6


def add_timelines(result: Result, cluster: Cluster, uids: Container[str] | None = None) -> None:
    now, events = driver_of(cluster).now(), []
    histories = observer_of(cluster).journal.histories()
    histories = [h for h in histories if uids is None or uid_of(h[0].pod) in uids]
    if any(_has_hooks_or_probes(history[0].pod) for history in histories):
        with _whatever_goes_wrong():
            events = cluster.events()
    result.pods = [record_of(history, now, events) for history in histories]


def secrets_in(*clusters: Cluster) -> list[str] | None:
    """None if they cannot be read. Then no log is safe to show."""
    with _whatever_goes_wrong():
        return [value for cluster in clusters for value in _secret_values(cluster)]
    return None


def with_names(text: str, cluster: Cluster | None) -> str:
    """Says whose each UID is, as far as the events tell."""
    with _whatever_goes_wrong():
        subjects = (event["involvedObject"] for event in cluster.events()) if cluster else ()
        for uid, name in {
            s["uid"]: f"{s['kind']} {s['name']}" for s in subjects if "uid" in s
        }.items():
            text = text.replace(f"'{uid}'", f"'{uid}' ({name})")
    return text


def add_events_and_logs(
    result: Result,
    cluster: Cluster,
    redact: Callable[[str], str],
    uids: Container[str] | None = None,
) -> None:
    with _whatever_goes_wrong():
        events = (
            e for e in cluster.events() if uids is None or e["involvedObject"].get("uid") in uids
        )
        result.events = [redact(describe_event(event)) for event in events]
        _add_logs(result, cluster, redact)


def surroundings(cluster: Cluster | None, already_said: str) -> str:
    """The pods' states, events and timelines, where a failure has not shown them."""
    with _whatever_goes_wrong():
        if cluster and "\nEvents:\n" not in already_said:
            return observer_of(cluster).explain(already_said=already_said)
    return ""


def redact_for_terminal(report: pytest.TestReport, secrets: Iterable[str] = ()) -> None:
    redact = redactor(secrets)
    if (shown := redact(report.longreprtext)) != report.longreprtext:
        report.longrepr = shown
    report.sections = [(title, redact(text)) for title, text in report.sections]


def _whatever_goes_wrong() -> suppress:
    """This runs in a hook, where an error from a lost cluster or the fake ends the session."""
    return suppress(Exception)


def _has_hooks_or_probes(pod: Object) -> bool:
    return any(field in spec for spec in all_containers(pod) for field in (*PROBES, "lifecycle"))


def _add_logs(result: Result, cluster: Cluster, redact: Callable[[str], str]) -> None:
    def read(pod: str, **query: str) -> str:
        with suppress(ApiError):  # Logs go with a deleted pod's containers.
            path = PODS.path(cluster.namespace, pod, "log")
            return driver_of(cluster).http.read(path, _LOG_QUERY | query).decode(errors="replace")
        return ""

    for pod in result.pods[-_MOST_PODS_WITH_LOGS:]:
        for container in pod.containers:
            if any(moment.name == f"{container.name} started" for moment in pod.timeline):
                log = read(pod.name, container=container.name)
                earlier = container.restarts and read(
                    pod.name, container=container.name, previous="true"
                )
                if earlier and earlier != log:
                    log = f"{earlier.rstrip()}\n--- restarted ---\n{log}"
                container.log = redact(log)


def _secret_values(cluster: Cluster) -> Iterator[str]:
    stored = driver_of(cluster).http.client.list(SECRETS, cluster.namespace)["items"]
    for secret in [*secrets_sent_by(cluster), *stored]:
        texts = [str(text).encode() for text in dig(secret, "stringData", default={}).values()]
        for encoded in dig(secret, "data", default={}).values():
            with suppress(ValueError, TypeError):  # One that was sent may be malformed.
                texts.append(base64.b64decode(encoded))
        for text in texts:
            plain = text.decode(errors="replace")
            yield from (base64.b64encode(text).decode(), plain.strip(), *plain.splitlines())
