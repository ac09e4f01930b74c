"""Text that is not ASCII, on its way through the kubelet's expansion of `$(NAME)`."""

from podproof.cases import bug_symptom, cluster_case
from podproof.kube.objects import dig
from podproof.kube.pods import has_stopped
from podproof.upstream_bugs import known_bug
from podproof_fixtures.pods import container
from podproof_suites.lifecycle import citations as cite
from podproof_suites.lifecycle.scripted import scripted_pod
from podproof_suites.lifecycle.statuses import report, status

VALUE = "5$\N{LATIN SMALL LETTER E WITH ACUTE} or 4$\N{EURO SIGN}"


@cluster_case(
    "lifecycle/environment/dollar-before-non-ascii",
    source=cite.ENV_VAR,
    versions=">=1.34",
    bugs=known_bug(136323),
)
def test_a_dollar_sign_may_come_before_any_letter(cluster):
    """A container starts with a variable that has `$` just before a non-ASCII letter, intact.

    Before 1.34 the kubelet cut the letter in two as well, but the container started.
    """
    script = 'echo "$price" > /dev/termination-log'
    app = container("app", script, env=[{"name": "price", "value": VALUE}])
    created = cluster.apply(scripted_pod(app, restartPolicy="Never"))

    def complaint(pod):
        return dig(status(pod), "state", "waiting", "message", default="")

    seen = cluster.wait_for(created, lambda p: has_stopped(p) or "UTF-8" in complaint(p), "finish")

    with bug_symptom():
        assert has_stopped(seen), f"app was never created: {complaint(seen)}"
    assert report(seen) == [VALUE]
