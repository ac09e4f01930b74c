"""Which pods are a controller's: it keeps, releases or adopts each by owner and selector."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cached_property

from podproof.kube.errors import ApiError
from podproof.kube.labels import Selector
from podproof.kube.objects import (
    Object,
    controller_of,
    is_deleting,
    labels_of,
    name_of,
    namespace_of,
    uid_of,
)
from podproof.reference import owner_patches
from podproof.reference.failures import ControlError, is_not_found
from podproof.reference.pod_control import PodControl

PodFilter = Callable[[Object], bool]


class PodClaimer:
    """Serves one sync of one controller: it remembers the answer of `check_can_adopt`.

    That check raises `ApiError` to forbid adoption. `finalizers` go onto each adopted pod and
    come off each released one.
    """

    def __init__(
        self,
        pod_control: PodControl,
        controller: Object,
        selector: Selector,
        check_can_adopt: Callable[[], None] = lambda: None,
        finalizers: Sequence[str] = (),
    ) -> None:
        self.controller = controller
        self._pod_control = pod_control
        self._selector = selector
        self._check_can_adopt = check_can_adopt
        self._finalizers = finalizers

    def claim(
        self, pods: Iterable[Object], *filters: PodFilter
    ) -> tuple[list[Object], list[ApiError]]:
        """The pods that are now ours, as they were passed in, and what failed along the way."""
        claimed, errors = [], []
        for pod in pods:
            try:
                if self._claim(pod, filters):
                    claimed.append(pod)
            except ApiError as error:
                errors.append(error)
        return claimed, errors

    def matches(self, pod: Object, filters: Sequence[PodFilter]) -> bool:
        return self._selector.matches(labels_of(pod)) and all(keep(pod) for keep in filters)

    def is_us(self, owner: Object) -> bool:
        return bool(owner.get("uid", "") == uid_of(self.controller))

    def may_release(self) -> bool:
        return not is_deleting(self.controller)

    def may_adopt(self, pod: Object) -> bool:
        in_reach = namespace_of(self.controller) in ("", namespace_of(pod))
        return in_reach and not is_deleting(self.controller) and not is_deleting(pod)

    def adopt(self, pod: Object) -> bool:
        """Whether the pod was still there to adopt."""
        if self._adoption_veto:
            subject = f"{namespace_of(pod)}/{name_of(pod)} ({uid_of(pod)})"
            raise ControlError(f"can't adopt Pod {subject}: {self._adoption_veto}")
        patch = owner_patches.add_owner_patch(uid_of(pod), self.controller, self._finalizers)
        try:
            self._pod_control.patch(pod, patch)
        except ApiError as error:
            if is_not_found(error):
                return False
            raise
        return True

    def release(self, pod: Object) -> None:
        owners = [uid_of(self.controller)]
        patch = owner_patches.remove_owners_patch(uid_of(pod), owners, self._finalizers)
        try:
            self._pod_control.patch(pod, patch)
        except ApiError as error:
            # Invalid means that the name now belongs to a pod with another UID.
            if not is_not_found(error) and error.reason != "Invalid":
                raise

    def _claim(self, pod: Object, filters: Sequence[PodFilter]) -> bool:
        owner = controller_of(pod)
        if owner is None:
            return self.matches(pod, filters) and self.may_adopt(pod) and self.adopt(pod)
        if not self.is_us(owner):
            return False
        if self.matches(pod, filters):
            return True
        if self.may_release():
            self.release(pod)
        return False

    @cached_property
    def _adoption_veto(self) -> ApiError | None:
        try:
            self._check_can_adopt()
        except ApiError as error:
            return error
        return None


def recheck_deletion(cached: Object, fetch: Callable[[], Object]) -> None:
    """The usual `check_can_adopt`: a controller that the cache shows alive may be on its way out.

    Adopting then would hand the pod to the owner garbage collector.
    """
    subject = f"{namespace_of(cached)}/{name_of(cached)}"
    try:
        live = fetch()
    except ApiError as error:
        raise ControlError(f"can't recheck DeletionTimestamp: {error}") from error
    if uid_of(live) != uid_of(cached):
        raise ControlError(
            f"can't recheck DeletionTimestamp: original {cached['kind']} {subject} is gone: "
            f"got uid {uid_of(live)}, wanted {uid_of(cached)}"
        )
    if is_deleting(live):
        moment = datetime.fromisoformat(live["metadata"]["deletionTimestamp"])
        raise ControlError(f"{subject} has just been deleted at {moment:%Y-%m-%d %H:%M:%S %z %Z}")
