"""The columns of the kinds that make pods from a template, and of budgets for them."""

from podproof.fake.apiserver.selectors import format_labels
from podproof.fake.apiserver.tables.columns import (
    AGE,
    NAME,
    NONE,
    Column,
    at,
    duration,
    plain,
    wide,
)
from podproof.kube.objects import Object, condition_is_true, controller_of, dig, is_deleting
from podproof.kube.pods import regular_containers
from podproof.kube.times import parse_timestamp


def _selector(workload: Object) -> str:
    return format_labels(dig(workload, "spec", "selector", default={})) or NONE


def _of_containers(workload: Object, field: str) -> str:
    return ",".join(
        dig(c, field, default="") for c in regular_containers(workload["spec"]["template"])
    )


def _count(workload: Object, field: str) -> int:
    return int(dig(workload, "status", field, default=0))


def _node_selector(workload: Object) -> str:
    labels = dig(workload, "spec", "template", "spec", "nodeSelector", default={})
    return format_labels({"matchLabels": labels}) or NONE


def _controller(revision: Object) -> str:
    if (owner := controller_of(revision)) is None:
        return NONE
    group = owner["apiVersion"].rpartition("/")[0]
    return f"{owner['kind'].lower()}{group and '.'}{group}/{owner['name']}"


def _job_status(job: Object) -> str:
    holds = {
        "Complete": condition_is_true(job, "Complete"),
        "Failed": condition_is_true(job, "Failed"),
        "Terminating": is_deleting(job),
        "Suspended": condition_is_true(job, "Suspended"),
        "FailureTarget": condition_is_true(job, "FailureTarget"),
        "SuccessCriteriaMet": condition_is_true(job, "SuccessCriteriaMet"),
    }
    return next(filter(holds.get, holds), "Running")


def _job_completions(job: Object) -> str:
    spec, succeeded = job["spec"], _count(job, "succeeded")
    if "completions" not in spec and spec.get("parallelism", 0) > 1:
        return f"{succeeded}/1 of {spec['parallelism']}"
    return f"{succeeded}/{spec.get('completions', 1)}"


def _job_duration(job: Object, now: int) -> str:
    start, end = dig(job, "status", "startTime"), dig(job, "status", "completionTime")
    if not start:
        return ""
    return duration((parse_timestamp(end) if end else now) - parse_timestamp(start))


def _since_last_schedule(cron_job: Object, now: int) -> str:
    last = dig(cron_job, "status", "lastScheduleTime")
    return duration(now - parse_timestamp(last)) if last else NONE


_TEMPLATE = (
    wide("Containers", lambda workload: _of_containers(workload, "name")),
    wide("Images", lambda workload: _of_containers(workload, "image")),
    wide("Selector", _selector),
)

REPLICA_SET = (
    NAME,
    plain("Desired", at("spec.replicas", 0), "integer"),
    plain("Current", at("status.replicas", 0), "integer"),
    plain("Ready", at("status.readyReplicas", 0), "integer"),
    AGE,
    *_TEMPLATE,
)
STATEFUL_SET = (
    NAME,
    plain("Ready", lambda s: f"{_count(s, 'readyReplicas')}/{s['spec']['replicas']}"),
    AGE,
    *_TEMPLATE[:2],
)
DAEMON_SET = (
    NAME,
    plain("Desired", at("status.desiredNumberScheduled", 0), "integer"),
    plain("Current", at("status.currentNumberScheduled", 0), "integer"),
    plain("Ready", at("status.numberReady", 0), "integer"),
    plain("Up-to-date", at("status.updatedNumberScheduled", 0), "integer"),
    plain("Available", at("status.numberAvailable", 0), "integer"),
    plain("Node Selector", _node_selector),
    AGE,
    *_TEMPLATE,
)
CONTROLLER_REVISION = (
    NAME,
    plain("Controller", _controller),
    plain("Revision", at("revision", 0), "integer"),
    AGE,
)
DEPLOYMENT = (
    NAME,
    plain("Ready", lambda d: f"{_count(d, 'readyReplicas')}/{d['spec']['replicas']}"),
    plain("Up-to-date", at("status.updatedReplicas", 0)),
    plain("Available", at("status.availableReplicas", 0)),
    AGE,
    *_TEMPLATE,
)
CRON_JOB = (
    NAME,
    plain("Schedule", at("spec.schedule")),
    plain("Timezone", at("spec.timeZone", NONE)),
    plain("Suspend", lambda cron_job: str(cron_job["spec"]["suspend"]), "boolean"),
    plain("Active", lambda cron_job: len(cron_job["status"].get("active", ())), "integer"),
    Column("Last Schedule", _since_last_schedule),
    AGE,
    wide("Containers", lambda cron_job: _of_containers(cron_job["spec"]["jobTemplate"], "name")),
    wide("Images", lambda cron_job: _of_containers(cron_job["spec"]["jobTemplate"], "image")),
    wide("Selector", lambda cron_job: NONE),
)
POD_DISRUPTION_BUDGET = (
    NAME,
    plain("Min Available", lambda budget: str(budget["spec"].get("minAvailable", "N/A"))),
    plain("Max Unavailable", lambda budget: str(budget["spec"].get("maxUnavailable", "N/A"))),
    plain("Allowed Disruptions", at("status.disruptionsAllowed", 0), "integer"),
    AGE,
)
JOB = (
    NAME,
    plain("Status", _job_status),
    plain("Completions", _job_completions),
    Column("Duration", _job_duration),
    AGE,
    *_TEMPLATE,
)
