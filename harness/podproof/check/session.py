"""One run of `podproof check`: the application on a backend, and the results."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from podproof.backends.backend import Say
from podproof.backends.real.connection.housekeeping import for_housekeeping
from podproof.backends.real.namespaces.neighbours import Neighbours
from podproof.check import rules
from podproof.check.application import Application, title_of
from podproof.check.borrowing import Borrowing
from podproof.check.examination import Examination
from podproof.check.installing import Installer
from podproof.check.ledger import Ledger
from podproof.check.obstacles import MAKE_ROOM
from podproof.check.workload import Workload, rules_for
from podproof.cluster import Cluster, driver_of
from podproof.cluster.manifests import Document
from podproof.errors import Inconclusive
from podproof.kube.errors import ApiError, NotSimulated
from podproof.kube.objects import Object, dig, name_of, without
from podproof.reporting import outputs
from podproof.settings import Options
from podproof.verdict.acceptance import Acceptance
from podproof.verdict.blame import blame_for
from podproof.verdict.results import Outcome, Report
from podproof.verdict.session import Session

_GUESSES = ("Assumed", "NotSimulated", "FailedScheduling")
_LONGEST_NAME_OF_A_JOB = 63


class Check:
    def __init__(
        self,
        application: Application,
        options: Options,
        acceptance: Acceptance,
        wait: int,
        say: Say,
    ) -> None:
        self._application, self._options, self._acceptance = application, options, acceptance
        self._wait, self._say = wait, say
        self._session, self._ledger = Session("check", options, say), Ledger(application)

    def run(self, images: Sequence[str]) -> Report:
        def work(stack: ExitStack) -> None:
            if self._options.backend == "fake":
                self._on_the_fake()
            else:
                self._on_a_real_cluster(stack, images)

        def on_interrupt() -> None:
            outputs.write_so_far(self._report(), self._options)

        if self._application.workloads:
            self._session.run(work, on_interrupt, for_cases=False)
        else:
            self._session.problems.append("every workload was left out")
        return self._report()

    def _on_a_real_cluster(self, stack: ExitStack, images: Sequence[str]) -> None:
        cluster = stack.enter_context(self._session.backend.cluster(None))
        for_housekeeping(driver_of(cluster).http)  # The pods are judged, and not these writes.
        for image in images:
            self._say(f"loading {image}")
            cluster.load_image(image)
        try:
            self._examine(cluster, self._application.workloads, self._say)
        except ApiError as error:
            raise Inconclusive(f"a request failed: {error}") from None

    def _on_the_fake(self) -> None:
        """Each workload gets a cluster of its own, so that one refusal does not stop the rest."""
        for document in self._application.workloads:
            with self._session.backend.cluster(None) as cluster:
                try:
                    self._examine(cluster, [document], lambda _: None)
                    guess = _guess_in(cluster)
                except NotSimulated as refusal:
                    guess = str(refusal)
            if guess:
                self._ledger.rule_out(document.object, guess)

    def _examine(self, cluster: Cluster, documents: Sequence[Document], say: Say) -> None:
        borrowing, application = None, self._application
        if self._session.backend.findings.borrowed:
            client = driver_of(cluster).http.client
            neighbours = Neighbours(client, cluster.namespace, self._session.id)
            borrowing = Borrowing(
                cluster, application, neighbours, dig(self._options.pod, "metadata", "labels")
            )
        is_shared = self._options.backend == "existing"
        installer = Installer(cluster, application, is_shared=is_shared, borrowing=borrowing)
        installer.install_support()
        record = self._ledger.recorder(cluster, installer)
        started = [w for d in documents if (w := _start(d, installer, self._ledger))]
        Examination(cluster, self._wait, record, say).run(started)

    def _report(self) -> Report:
        results = list(self._ledger.results.values())
        for result in (result for result in results if result.outcome is not Outcome.NOT_RUN):
            kubelets = [node.kubelet for node in result.nodes if node.kubelet]
            self._acceptance.settle(result, kubelets or [self._session.versions()["server"]])
        return replace(self._session.report(results), notes=self._application.notes)


def _start(document: Document, installer: Installer, ledger: Ledger) -> Workload | None:
    manifest = document.object
    if why := installer.why_unsupported(manifest):
        ledger.rule_out(manifest, f"{title_of(manifest)}: {why}")
        return None
    try:
        if manifest["kind"] == "CronJob":
            installer.validate(document)
        return Workload(manifest, installer.create(replace(document, object=as_run_once(manifest))))
    except ApiError as error:
        if (blame := blame_for(error)).obstacle != "policy":
            raise
        # The application is under test here, and the policy would refuse its install too.
        ledger.rule_out(manifest, f"{title_of(manifest)} did not start")
        if "exceeded quota" in blame.reason:
            refusal = rules.unknown(blame.reason, MAKE_ROOM)
        else:
            refusal = rules.broken(blame.reason, "meet the policy that it quotes")
        ledger.enter(manifest, rules_for(manifest)[0], refusal)
        return None


def as_run_once(manifest: Object) -> Object:
    """A CronJob's Job runs once, at once. A Job stays until it has been judged."""
    if manifest["kind"] == "CronJob":
        name = f"{name_of(manifest)}-cron"[:_LONGEST_NAME_OF_A_JOB]
        template = manifest["spec"]["jobTemplate"]
        # As the controller does. A namespace or an owner named there would lead somewhere else.
        copied = {key: dig(template, "metadata", key) for key in ("labels", "annotations")}
        metadata = {key: value for key, value in copied.items() if value} | {"name": name}
        manifest = template | {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata}
    if manifest["kind"] == "Job":
        return manifest | {"spec": without(manifest["spec"], "ttlSecondsAfterFinished")}
    return manifest


def _guess_in(cluster: Cluster) -> str:
    for event in cluster.events():
        if event.get("reason") in _GUESSES:
            return f"on the fake, {event['message']}; check it with --backend kind"
    return ""
