"""Where a run's tests happen: in namespaces of its own, or in borrowed ones."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from typing import Protocol

from urllib3 import BaseHTTPResponse

from podproof.backends.backend import Say
from podproof.backends.namespaces import await_service_account, namespace_manifest
from podproof.backends.real.namespaces import borrowed
from podproof.backends.real.namespaces.guard import Guest
from podproof.backends.real.namespaces.heartbeat import signs_of_life
from podproof.backends.real.namespaces.sweep import release, remove_pods, sweep
from podproof.backends.real.preflight import checks
from podproof.backends.real.state import RunRecord
from podproof.cases import Case
from podproof.cluster import Cluster, labels, observer_of, put_under
from podproof.cluster.driver import Driver
from podproof.cluster.profile.interception import Send, Write, intercept
from podproof.cluster.profile.shaping import Profile, merged
from podproof.errors import Inconclusive
from podproof.kube.errors import ApiError
from podproof.kube.objects import name_of
from podproof.kube.resources import CONFIG_MAPS, NAMESPACES
from podproof.settings import Options

_MAKE_NO_PODS = {"pods", "configmaps", "secrets", "serviceaccounts"}


class Tenancy(Protocol):
    home: str
    """For the preflight, once the run has begun."""

    def begin(self) -> None: ...

    def beat(self) -> None:
        """Tell other machines that this run is live."""

    def marking(self, profile: Profile) -> Profile:
        """The profile for a pod that the run itself creates in `home`."""

    def for_test(
        self, driver: Driver, marks: Mapping[str, str], profile: Profile, case: Case | None
    ) -> AbstractContextManager[Cluster]: ...

    def end(self, say: Say) -> None: ...


class Own:
    def __init__(self, driver: Driver, run: str, profile: Profile, is_disposable: bool) -> None:
        self.home = ""
        self._driver, self._run, self._profile = driver, run, profile
        self._is_disposable = is_disposable

    def begin(self) -> None:
        self.home = self._open({labels.RUN: self._run})

    def beat(self) -> None:
        patch = {"metadata": {"annotations": signs_of_life()}}
        self._driver.http.client.patch(NAMESPACES, "", self.home, patch)

    def marking(self, profile: Profile) -> Profile:
        return profile

    @contextmanager
    def for_test(
        self, driver: Driver, marks: Mapping[str, str], profile: Profile, case: Case | None
    ) -> Iterator[Cluster]:
        namespace, written = "", set[str]()

        def note(write: Write, send: Send) -> BaseHTTPResponse:
            __tracebackhide__ = True
            written.add(write.plural if write.namespace == namespace else "")
            return send(write.body)

        intercept(driver.api_client, note)
        try:
            namespace = self._open(marks)
            cluster = Cluster(driver, namespace, marks)
            put_under(cluster, profile, case)
            yield cluster
        finally:
            client = self._driver.http.client
            with suppress(ApiError, Inconclusive):  # The sweep at the end tries again.
                if self._is_disposable and case and namespace and written <= _MAKE_NO_PODS:
                    remove_pods(client, namespace)  # Deleting a namespace costs sixty requests.
                else:
                    release(client, labels.TEST, marks[labels.TEST])

    def end(self, say: Say) -> None:
        say("removing the run's namespaces")
        sweep(self._driver.http, labels.RUN, self._run, say)

    def _open(self, marks: Mapping[str, str]) -> str:
        manifest = self._profile.shape("namespaces", namespace_manifest(marks))
        name = name_of(checks.admit(self._driver, NAMESPACES, "", manifest))
        await_service_account(self._driver, name)
        return name


class Borrowed:
    def __init__(self, driver: Driver, record: RunRecord, options: Options) -> None:
        self.home = options.namespaces[0]
        self._driver, self._http = driver, driver.http
        self._record, self._options = record, options
        self._claimed: list[str] = []

    def begin(self) -> None:
        for namespace in self._options.namespaces:
            borrowed.make_ready(self._http, namespace)
        for namespace in self._options.namespaces:
            await_service_account(self._driver, namespace)
            self._claimed.append(namespace)
            borrowed.claim(self._http, namespace, self._record.id)

    def beat(self) -> None:
        patch = {"metadata": {"annotations": signs_of_life()}}
        for namespace in self._claimed:
            self._http.client.patch(CONFIG_MAPS, namespace, borrowed.CLAIM, patch)

    def marking(self, profile: Profile) -> Profile:
        mark = {"metadata": {"annotations": {labels.RUN: self._record.id}}}
        return replace(profile, pod=merged(mark, profile.pod))

    @contextmanager
    def for_test(
        self, driver: Driver, marks: Mapping[str, str], profile: Profile, case: Case | None
    ) -> Iterator[Cluster]:
        run = self._record.id
        with borrowed.turn(self._http, self._options.namespaces, self._record) as turn:
            cluster = Cluster(driver, turn.namespace, marks)
            observer_of(cluster).ignore_events_so_far()
            put_under(cluster, profile, case)
            guest = Guest(driver, turn.namespace, run, is_case=bool(case))
            try:
                yield cluster
            finally:
                with suppress(ApiError, Inconclusive):  # The next test there tries again.
                    borrowed.empty(self._http.client, turn.namespace, run, list(guest.kinds))
                    if guest.has_gone_outside:
                        sweep(self._http, labels.TEST, marks[labels.TEST], lambda _: None)
                    turn.note_clean()

    def end(self, say: Say) -> None:
        if self._claimed:
            say(f"removing what the run made in {', '.join(self._claimed)}")
            borrowed.remove_run(self._http, self._claimed, self._record.id, say)
