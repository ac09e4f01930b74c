from dataclasses import replace

from mutants.fault import fault, wrap
from podproof.fake.apiserver import kinds
from podproof.fake.apiserver.validation import jobs as job_validation
from podproof.fake.reference import job_indexes, job_policies, job_retries, job_rules
from podproof.fake.reference.jobs import JobSync
from podproof.kube.objects import clone, without
from podproof.kube.resources import JOBS


def _change_strategy(monkeypatch, **hooks):
    monkeypatch.setitem(kinds.BUILT_IN, JOBS, replace(kinds.BUILT_IN[JOBS], **hooks))


def _overlook(monkeypatch, hook, field):
    check = getattr(kinds.BUILT_IN[JOBS], hook)
    lenient = {hook: lambda *jobs: [p for p in check(*jobs) if not p.field.startswith(field)]}
    _change_strategy(monkeypatch, **lenient)


def _misread_failure_rules(monkeypatch, change):
    @wrap(monkeypatch, job_policies, "ruling_on")
    def _(ruling_on, job, pod):
        job = clone(job)
        change(job["spec"]["podFailurePolicy"]["rules"])
        return ruling_on(job, pod)


def _misread_success_rule(monkeypatch, change):
    @wrap(monkeypatch, job_policies, "_is_met")
    def _(is_met, job, rule, done):
        return is_met(job, change(rule), done)


@fault("workloads/job/failure-policy-fails-the-job")
def fail_job_only_counts(monkeypatch):
    monkeypatch.setattr(job_rules, "verdict_of_policy", lambda job, pods: None)


@fault("workloads/job/failure-policy-sees-init-containers")
def rules_skip_init_containers(monkeypatch):
    @wrap(monkeypatch, job_policies, "_exit_code_match")
    def _(match, rule, pod):
        return match(rule, pod | {"status": without(pod["status"], "initContainerStatuses")})


@fault("workloads/job/failure-policy-can-miss")
def a_rule_covers_every_container(monkeypatch):
    _misread_failure_rules(monkeypatch, lambda rules: rules[0]["onExitCodes"].pop("containerName"))


@fault("workloads/job/failure-policy-takes-the-first-match")
def the_last_matching_rule_wins(monkeypatch):
    _misread_failure_rules(monkeypatch, list.reverse)


@fault("workloads/job/failure-policy-ignores-*")
def ignored_failures_count(monkeypatch):
    monkeypatch.setattr(job_policies, "is_ignored", lambda job, pod: False)


@fault("workloads/job/failure-policy-ignores-a-disruption")
def a_condition_matches_whatever_its_status(monkeypatch):
    _misread_failure_rules(
        monkeypatch, lambda rules: rules[0]["onPodConditions"][0].update(status="True")
    )


@fault("workloads/job/each-index-has-its-own-retries")
def an_index_gets_no_retry(monkeypatch):
    monkeypatch.setattr(job_retries, "is_the_last_try", lambda job, pod: True)


@fault("workloads/job/each-index-has-its-own-retries")
def an_index_is_retried_at_once(monkeypatch):
    monkeypatch.setattr(job_retries, "seconds_left", lambda pod, now: 0)


@fault("workloads/job/too-many-failed-indexes-end-it")
def reaching_max_failed_indexes_is_exceeding_it(monkeypatch):
    @wrap(monkeypatch, job_rules, "verdict")
    def _(verdict, job, active, now):
        stricter = {"maxFailedIndexes": job["spec"]["maxFailedIndexes"] - 1}
        return verdict(job | {"spec": job["spec"] | stricter}, active, now)


@fault("workloads/job/failure-policy-fails-an-index")
def fail_index_only_counts(monkeypatch):
    _misread_failure_rules(monkeypatch, lambda rules: rules[0].update(action="Count"))


@fault("workloads/job/success-policy-names-indexes")
def one_named_index_is_enough(monkeypatch):
    _misread_success_rule(monkeypatch, lambda rule: rule | {"succeededCount": 1})


@fault("workloads/job/success-policy-counts-indexes")
def only_the_first_success_rule_is_tried(monkeypatch):
    @wrap(monkeypatch, job_policies, "met_success_rule")
    def _(met_success_rule, job):
        return 0 if met_success_rule(job) == 0 else None


@fault("workloads/job/success-policy-counts-among-named-indexes")
def any_index_counts_towards_success(monkeypatch):
    _misread_success_rule(monkeypatch, lambda rule: without(rule, "succeededIndexes"))


@fault("workloads/job/success-waits-for-lingering-pods")
def a_job_is_complete_before_its_pods_have_stopped(monkeypatch):
    @wrap(monkeypatch, JobSync, "_delete")
    def _(delete, sync, pod):
        delete(sync, pod)
        sync._status["terminating"] = 0


@fault("workloads/job/indexed-job-is-elastic")
def a_job_shrinks_by_its_lowest_indexes(monkeypatch):
    def redundant(job, pods):
        ranked = sorted(pods, key=lambda pod: pod["metadata"]["annotations"][job_indexes.INDEX])
        return ranked[: max(0, len(ranked) - job["spec"]["completions"])]

    monkeypatch.setattr(job_indexes, "redundant", redundant)


@fault("workloads/job/terminating-pod-is-replaced")
def replacement_always_waits(monkeypatch):
    monkeypatch.setattr(job_rules, "waits_for_termination", lambda job: True)


@fault("workloads/job/replacement-can-wait-for-the-end")
def a_terminating_pod_leaves_its_place_free(monkeypatch):
    @wrap(monkeypatch, JobSync, "_manage")
    def _(manage, sync, active, indexes, awaited):
        manage(sync, active, indexes, [])


@fault("workloads/job/active-is-right-during-back-off")
def no_pod_is_active_during_back_off(monkeypatch):
    @wrap(monkeypatch, JobSync, "_manage")
    def _(manage, sync, active, indexes, awaited):
        manage(sync, active, indexes, awaited)
        if sync.back_off.seconds_left(sync._now):
            sync._status["active"] = 0


@fault("workloads/job/restart-in-place-can-succeed")
def one_restart_fails_the_job(monkeypatch):
    @wrap(monkeypatch, job_rules, "has_restarted_too_often")
    def _(too_often, job, active):
        return too_often(job | {"spec": job["spec"] | {"backoffLimit": 0}}, active)


@fault("workloads/job/work-queue-drains")
def a_drained_queue_gets_more_workers(monkeypatch):
    monkeypatch.setattr(job_rules, "wanted_active", lambda job, *_: job["spec"]["parallelism"])


@fault("workloads/job/managed-by-another-controller")
def managed_by_is_ignored(monkeypatch):
    monkeypatch.setattr(job_rules, "is_managed_elsewhere", lambda job: False)


@fault("workloads/job/status-must-earn-its-end")
def a_finished_job_may_have_terminating_pods(monkeypatch):
    _overlook(monkeypatch, "validate_status", "status.terminating")


@fault("workloads/job/status-never-goes-back")
def failures_can_be_taken_back(monkeypatch):
    _overlook(monkeypatch, "validate_status", "status.failed")


@fault("workloads/job/status-lists-real-indexes")
def failed_indexes_are_free_text(monkeypatch):
    _overlook(monkeypatch, "validate_status", "status.failedIndexes")


@fault("workloads/job/status-keeps-a-foreign-condition")
def the_controller_owns_every_condition(monkeypatch):
    @wrap(monkeypatch, JobSync, "_follow_suspension")
    def _(follow, sync):
        sync._status.pop("conditions", None)
        follow(sync)


@fault("workloads/job/can-be-steered-until-it-starts")
def a_template_never_changes(monkeypatch):
    monkeypatch.setattr(job_validation, "_fixed_part", lambda template, stored: template)


@fault("workloads/job/invalid/*")
def any_spec_is_valid(monkeypatch):
    monkeypatch.setattr(job_validation, "template_spec", lambda spec: ())


@fault("workloads/job/policies-change-the-defaults")
def the_overall_limit_is_always_six(monkeypatch):
    @wrap(monkeypatch, job_validation, "generated_labels")
    def _(generated_labels, job):
        job["spec"]["backoffLimit"] = 6
        return generated_labels(job)


@fault("workloads/job/limit-per-index-is-immutable")
def the_limit_per_index_can_change(monkeypatch):
    _overlook(monkeypatch, "validate_update", "spec.backoffLimitPerIndex")
