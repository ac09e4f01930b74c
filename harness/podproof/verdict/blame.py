"""Whose fault it is that a case did not pass. Only a broken rule is the cluster's."""

import json
from collections.abc import Callable
from contextlib import suppress

import pytest
from kubernetes.client import ApiException

from podproof.backends.backend import Backend
from podproof.cases import Case, unsupported
from podproof.cluster import Cluster, changes_in, driver_of, observer_of
from podproof.cluster.profile import refusals
from podproof.cluster.profile.admission import Changes, replay
from podproof.cluster.timeline.observer import WaitedInVain
from podproof.cluster.timeline.stalls import disruption_of, stall_of
from podproof.errors import Inconclusive
from podproof.kube.errors import ApiError
from podproof.kube.objects import uid_of
from podproof.settings import Options


def is_a_broken_rule(error: BaseException) -> bool:
    """As opposed to a server's trouble, a missing right or a bug in the case."""
    if reply := _as_api_error(error):
        return reply.is_about_the_request
    return isinstance(error, AssertionError | pytest.fail.Exception)


def excuse_missing_right(error: BaseException, backend: Backend) -> None:
    __tracebackhide__ = True
    reply = _as_api_error(error)
    right = refusals.missing_right(reply.message) if reply and reply.code == 403 else None
    if right and backend.may_lack(*right):
        unsupported(f"the user may not {right[0]} {right[1]}; see `podproof rbac`")


def policy_behind(error: BaseException) -> str:
    reply = _as_api_error(error)
    return refusals.policy_words(reply.message) if reply else ""


def excuse_policy(case: Case, cluster: Cluster, test: Callable[[Cluster], object]) -> None:
    """Call a failed case unsupported if a policy or the configuration explains the failure."""
    __tracebackhide__ = True
    for event in observer_of(cluster).events(fieldSelector="reason=FailedCreate"):
        message = event.get("message", "")
        is_passing = refusals.may_pass(message) and "exceeded quota" not in message
        if (words := refusals.policy_words(message)) and not is_passing:
            unsupported(f"a policy refuses it: {words}")
    if (changed := changes_in(cluster)) and not _passes_in_spite_of(changed, case, test):
        named = sorted({str(change) for found in changed.values() for change in found})
        unsupported(f"admission or the configuration changes {', and '.join(named)}")


def excuse_surroundings(error: BaseException, case: Case, cluster: Cluster) -> None:
    """Give no verdict if a pod was preempted, or a wait ran out before the pod had started."""
    __tracebackhide__ = True
    latest = [history[-1] for history in observer_of(cluster).journal.histories()]
    for seen in latest:
        if cause := disruption_of(seen.pod):
            raise Inconclusive(f"{cause}, so this says nothing of the rule: {error}") from None
    if isinstance(error, WaitedInVain):
        events = observer_of(cluster).events()
        for seen in [v for v in latest if uid_of(v.pod) in error.uids] or latest:
            stall = None if seen.removed else stall_of(seen.pod, events)
            if stall and stall[0] not in case.judges:
                advice = "if the cluster is only slow, raise --timeout-scale"
                raise Inconclusive(f"{stall[1]}; {advice}\n{error}") from None


def _passes_in_spite_of(changed: Changes, case: Case, test: Callable[[Cluster], object]) -> bool:
    """On the fake, which keeps every rule. If so, the changes cannot be what failed the case."""
    from podproof.backends.fake import FakeBackend

    if not all(change.is_simulated for found in changed.values() for change in found):
        return False
    with suppress(Exception, pytest.fail.Exception, pytest.skip.Exception):
        with FakeBackend(Options()).cluster(case) as control:
            replay(driver_of(control), changed)
            test(control)
        return True
    return False


def _as_api_error(error: BaseException) -> ApiError | None:
    if not isinstance(error, ApiException):
        return error if isinstance(error, ApiError) else None
    with suppress(ValueError, TypeError, KeyError):
        status = json.loads(error.body)
        return ApiError(error.status, status["reason"], status["message"])
    return ApiError(error.status or 500, "", str(error))
