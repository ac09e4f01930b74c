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
from podproof.check.workload import Workload, rules_for
from podproof.cluster import Cluster, driver_of
from podproof.cluster.manifests import Document
from podproof.cluster.profile.refusals import policy_words
from podproof.errors import Inconclusive
from podproof.kube.errors import ApiError, NotSimulated
from podproof.kube.objects import Object, dig, name_of, without
from podproof.settings import Options
from podproof.verdict.known_failures import KnownFailure, reason_for
from podproof.verdict.results import Outcome, Report
from podproof.verdict.session import Session

_GUESSES = ("Assumed", "NotSimulated", "FailedScheduling")
_LONGEST_NAME_OF_A_JOB = 63


def run_check(
    application: Application,
    options: Options,
    known: list[KnownFailure],
    wait: int,
    images: Sequence[str],
    say: Say,
) -> Report:
    session, ledger = Session(options, say), Ledger(application)

    def on_a_real_cluster(held: ExitStack) -> None:
        cluster = held.enter_context(session.backend.cluster(None))
        for_housekeeping(driver_of(cluster).http)  # The pods are judged, and not these writes.
        for image in images:
            say(f"loading {image}")
            cluster.load_image(image)
        try:
            examine(cluster, application.workloads, say)
        except ApiError as error:
            raise Inconclusive(f"a request failed: {error}") from None

    def on_the_fake(_: ExitStack) -> None:
        """Its pods cannot reach each other, and apart, one's refusal does not stop the rest."""
        for document in application.workloads:
            with session.backend.cluster(None) as cluster:
                try:
                    examine(cluster, [document], lambda _: None)
                    guess = _guess_in(cluster)
                except NotSimulated as refusal:
                    guess = str(refusal)
            if guess:
                ledger.rule_out(document.object, guess)

    def examine(cluster: Cluster, documents: Sequence[Document], say: Say) -> None:
        borrowing = None
        if session.backend.findings.borrowed:
            neighbours = Neighbours(driver_of(cluster).http.client, cluster.namespace, session.id)
            borrowing = Borrowing(cluster, application, neighbours)
        is_shared = options.backend == "existing"
        installer = Installer(cluster, application, is_shared=is_shared, borrowing=borrowing)
        installer.install_support()
        record = ledger.recorder(cluster, installer)
        started = [w for d in documents if (w := _start(d, installer, ledger))]
        Examination(cluster, wait, record, say).run(started)

    session.run(on_the_fake if options.backend == "fake" else on_a_real_cluster, for_cases=False)
    results = list(ledger.results.values())
    for result in (result for result in results if result.outcome is not Outcome.NOT_RUN):
        versions = [node.kubelet for node in result.nodes if node.kubelet]
        result.known_reason = reason_for(
            known, result.id, *versions or [session.versions()["server"]]
        )
        if result.known_reason and result.outcome is Outcome.FAILED:
            result.outcome = Outcome.KNOWN_FAILURE
    return replace(session.report(results), notes=application.notes)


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
        if not (words := policy_words(error.message)):
            raise
        ledger.rule_out(manifest, f"{title_of(manifest)} did not start")
        refusal = rules.broken(f"a policy refuses it: {words}", "meet the policy that it quotes")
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
