"""One workload: what its manifest says, and which pods are its own."""

from podproof.check import rules
from podproof.check.application import template_of
from podproof.cluster.timeline.moments import Version
from podproof.kube.objects import Object, controller_of, dig, is_deleting, name_of, uid_of
from podproof.kube.pods import all_containers, is_finished, is_ready, regular_containers
from podproof.verdict.rule import Rule

History = list[Version]

_HELPERS = """
    agent envoy exporter filebeat fluent fluentbit fluentd linkerd log logger logging logs metrics
    otel promtail proxy reloader shipper sidecar
"""
LONGEST_ALLOWANCE = 900


def rules_for(manifest: Object) -> list[Rule]:
    pod = template_of(manifest)
    inits = pod["spec"].get("initContainers")
    has_sidecars = isinstance(inits, list) and any(dig(c, "restartPolicy") for c in inits)
    if manifest["kind"] in ("Job", "CronJob"):
        return [rules.FINISHES, rules.NO_RESTARTS] + [rules.STOPS, rules.SIDECARS] * has_sidecars
    several = has_sidecars or len(regular_containers(pod)) > 1
    rolls = manifest["kind"] in ("Deployment", "StatefulSet", "DaemonSet")
    return (
        [rules.READY, rules.NO_RESTARTS, rules.STOPS]
        + [rules.SIDECARS] * several
        + [rules.ROLLS] * rolls
    )


class Workload:
    def __init__(self, manifest: Object, stored: Object) -> None:
        self.manifest = manifest
        self.latest = stored
        """As last read from the cluster. For a CronJob, its Job."""
        self.pod = template_of(stored)
        self.is_job = stored["kind"] == "Job"

    @property
    def wanted(self) -> int:
        if self.latest["kind"] == "DaemonSet":
            return int(dig(self.latest, "status", "desiredNumberScheduled", default=0))
        return int(self.latest["spec"].get("replicas", 1))

    @property
    def grace(self) -> int:
        return int(self.pod["spec"]["terminationGracePeriodSeconds"])

    @property
    def seconds_to_start(self) -> int:
        """What its probes allow a container."""
        delays = (
            _seconds_to_fail(spec.get("startupProbe"))
            + dig(spec, "readinessProbe", "initialDelaySeconds", default=0)
            for spec in all_containers(self.pod)
        )
        return int(min(sum(delays), LONGEST_ALLOWANCE))

    @property
    def seconds_to_prove_alive(self) -> int:
        probes = (spec.get("livenessProbe") for spec in all_containers(self.pod))
        return min(max(map(_seconds_to_fail, probes)), LONGEST_ALLOWANCE)

    def owns(self, pod: Object) -> bool:
        owner = controller_of(pod) or {}
        if self.latest["kind"] == "Deployment":
            stem = owner.get("name", "").rpartition("-")[0]
            return owner.get("kind") == "ReplicaSet" and stem == name_of(self.latest)
        return uid_of(self.latest) in (uid_of(pod), owner.get("uid"))


def is_serving(version: Version) -> bool:
    pod = version.pod
    return is_ready(pod) and not (version.removed or is_deleting(pod) or is_finished(pod))


def main_container(pod: Object) -> str:
    """A pod does not say which of its regular containers serve another, so this is a guess."""
    names: list[str] = [spec["name"] for spec in regular_containers(pod)]
    named = dig(pod, "metadata", "annotations", "kubectl.kubernetes.io/default-container")
    namesakes = [name for name in names if f"{name_of(pod)}-".startswith(f"{name}-")]
    unlike_helpers = [name for name in names if not looks_like_a_helper(name)]
    return str(named) if named in names else (namesakes or unlike_helpers or names)[0]


def looks_like_a_helper(name: str) -> bool:
    return not set(name.split("-")).isdisjoint(_HELPERS.split())


def _seconds_to_fail(probe: Object | None) -> int:
    if not probe:
        return 0
    periods = probe["periodSeconds"] * probe["failureThreshold"]
    return int(probe.get("initialDelaySeconds", 0) + periods + probe["timeoutSeconds"])
