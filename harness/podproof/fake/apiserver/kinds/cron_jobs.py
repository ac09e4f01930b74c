"""CronJobs."""

from podproof.fake.apiserver.kinds.common import OBJECTS, STATUS
from podproof.fake.apiserver.strategy import State, Strategy
from podproof.fake.apiserver.validation import cron_jobs as rules
from podproof.kube.objects import Object
from podproof.kube.resources import CRON_JOBS


def _prepare_create(state: State, cron_job: Object) -> None:
    cron_job["status"] = {}


CRON_JOB = Strategy(
    resource=CRON_JOBS,
    schema="batch.v1.CronJob",
    endpoints={"": OBJECTS, "status": STATUS},
    counts_generations=True,
    prepare_create=_prepare_create,
    validate=rules.validate,
    validate_create=rules.creation,
)
