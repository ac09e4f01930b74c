"""A container's variables: where they come from, and what `$(NAME)` makes of them."""

from dataclasses import dataclass, field

from podproof.cases import Case, cluster_case, on_cluster
from podproof.kube.objects import Object, uid_of
from podproof.kube.pods import has_stopped, node_of, phase_of
from podproof_fixtures.pods import container
from podproof_suites.lifecycle.scripted import scripted_pod
from podproof_suites.lifecycle.sources import SOURCE, config_map, secret
from podproof_suites.lifecycle.statuses import report, status
from podproof_suites.lifecycle.waits import (
    run_once,
    wait_for_complaint,
    wait_for_reason,
    wait_until_running,
)


def printer(*names, **fields):
    lines = "; ".join(f'echo "${{{name}-unset}}"' for name in names)
    return container("app", f"{{ {lines}; }} > /dev/termination-log", **fields)


def literal(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


def colour_from(kind, **options):
    return [{"name": "colour", "valueFrom": {kind: {"name": SOURCE, "key": "colour", **options}}}]


@dataclass(frozen=True, kw_only=True)
class Missing(Case):
    fields: Object
    complaint: str
    remedy: Object
    present: tuple[Object, ...] = ()
    seconds: float = 20


MISSING = (
    Missing(
        id="lifecycle/environment/waits-for-secret",
        rule="A container waits in CreateContainerConfigError for a variable's missing Secret.",
        fields={"env": colour_from("secretKeyRef")},
        complaint=f'secret "{SOURCE}" not found',
        remedy=secret(colour="blue"),
    ),
    Missing(
        id="lifecycle/environment/waits-for-key",
        rule="A container waits in CreateContainerConfigError for a variable's missing key.",
        fields={"env": colour_from("configMapKeyRef")},
        present=(config_map(size="large"),),
        complaint="couldn't find key colour",
        remedy=config_map(colour="blue"),
    ),
    Missing(
        id="lifecycle/environment/waits-for-env-from",
        rule="A container waits in CreateContainerConfigError for the missing source of envFrom.",
        fields={"envFrom": [{"configMapRef": {"name": SOURCE}}]},
        complaint=f'configmap "{SOURCE}" not found',
        remedy=config_map(colour="blue"),
    ),
)


@on_cluster(MISSING)
def test_a_container_waits_for_what_its_environment_lacks(cluster, case):
    for source in case.present:
        cluster.apply(source)
    created = cluster.apply(scripted_pod(printer("colour", **case.fields), restartPolicy="Never"))

    wait_for_complaint(cluster, created, "Failed", case.complaint)
    waiting = wait_for_reason(cluster, created, "CreateContainerConfigError")
    assert phase_of(waiting) == "Pending"

    cluster.apply(case.remedy)
    ended = cluster.wait_for(created, has_stopped, "finish")
    assert (report(ended), status(ended)["restartCount"]) == (["blue"], 0)


@dataclass(frozen=True, kw_only=True)
class Values(Case):
    """In the ConfigMap `colour` is red, `size` large and `logo` binary. The Secret's is blue."""

    expected: dict[str, str]
    env: list[Object] = field(default_factory=list)
    env_from: list[Object] = field(default_factory=list)


FROM_CONFIG_MAP = {"configMapRef": {"name": SOURCE}}

VALUES = (
    Values(
        id="lifecycle/environment/optional-key-stays-unset",
        rule="A variable whose optional key is missing is left unset, not empty.",
        env=colour_from("configMapKeyRef", key="absent", optional=True),
        expected={"colour": "unset"},
    ),
    Values(
        id="lifecycle/environment/later-source-wins",
        rule="A later envFrom source overrides an earlier one, and env overrides both.",
        env_from=[FROM_CONFIG_MAP, {"secretRef": {"name": SOURCE}}],
        env=literal(size="small"),
        expected={"colour": "blue", "size": "small"},
    ),
    Values(
        id="lifecycle/environment/no-binary-data",
        rule="envFrom takes a ConfigMap's data, and leaves out its binaryData.",
        env_from=[FROM_CONFIG_MAP],
        expected={"colour": "red", "logo": "unset"},
    ),
    Values(
        id="lifecycle/environment/prefix",
        rule="The prefix of an envFrom source goes before each of its keys.",
        env_from=[FROM_CONFIG_MAP | {"prefix": "MY_"}],
        expected={"MY_colour": "red", "colour": "unset"},
    ),
    Values(
        id="lifecycle/environment/expands-earlier-variables",
        rule="$(NAME) in a value stands for a variable defined before it, by env or envFrom.",
        env_from=[FROM_CONFIG_MAP],
        env=literal(thing="hat", both="$(colour) $(thing)"),
        expected={"both": "red hat"},
    ),
    Values(
        id="lifecycle/environment/unknown-reference-stays",
        rule="$(NAME) stays as written if NAME is defined later, or only by the image.",
        env=literal(early="$(late) $(PATH)", late="here"),
        expected={"early": "$(late) $(PATH)"},
    ),
    Values(
        id="lifecycle/environment/double-dollar-escapes",
        rule="$$(NAME) gives the text $(NAME), which is not expanded again.",
        env=literal(thing="hat", escaped="$$(thing)", copy="$(escaped)"),
        expected={"escaped": "$(thing)", "copy": "$(thing)"},
    ),
)


@on_cluster(VALUES)
def test_variables_get_their_values(cluster, case):
    cluster.apply(config_map(colour="red", size="large") | {"binaryData": {"logo": "cG5n"}})
    cluster.apply(secret(colour="blue"))

    ended = run_once(cluster, printer(*case.expected, env=case.env, envFrom=case.env_from))

    assert report(ended) == list(case.expected.values())


@cluster_case("lifecycle/environment/expands-command-and-args")
def test_the_command_line_is_expanded(cluster):
    """The kubelet expands $(NAME) in command and args, before any shell sees them."""
    script = """echo '$(colour)' "$1" > /dev/termination-log"""
    app = container("app", script, args=["sh", "$(thing)"], env=literal(colour="red", thing="hat"))

    assert report(run_once(cluster, app)) == ["red hat"]


@cluster_case("lifecycle/environment/downward-api")
def test_variables_can_hold_the_pods_own_fields(cluster):
    """A fieldRef gives the pod's own fields, even those set after its creation."""
    paths = {"uid": "metadata.uid", "node": "spec.nodeName", "ip": "status.podIP"}
    env = [{"name": n, "valueFrom": {"fieldRef": {"fieldPath": path}}} for n, path in paths.items()]

    ended = run_once(cluster, printer(*paths, env=env))

    assert report(ended) == [uid_of(ended), node_of(ended), ended["status"]["podIP"]]


@cluster_case("lifecycle/environment/service-links")
def test_a_service_gives_variables(cluster):
    """A Service that exists when a container starts gives it variables with its address."""
    spec = {"ports": [{"name": "sql", "port": 5432}]}
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "my-db"}, "spec": spec}
    address = cluster.apply(service)["spec"]["clusterIP"]
    expected = {
        "MY_DB_SERVICE_HOST": address,
        "MY_DB_SERVICE_PORT": "5432",
        "MY_DB_SERVICE_PORT_SQL": "5432",
        "MY_DB_PORT": f"tcp://{address}:5432",
        "MY_DB_PORT_5432_TCP_PROTO": "tcp",
        "MY_DB_PORT_5432_TCP_ADDR": address,
    }

    assert report(run_once(cluster, printer(*expected))) == list(expected.values())


@cluster_case("lifecycle/environment/blocks-only-its-container")
def test_a_missing_source_does_not_hold_back_other_containers(cluster):
    """A later container runs while an earlier one lacks a variable, and the pod stays Pending."""
    blocked = container("blocked", env=colour_from("secretKeyRef"))
    created = cluster.apply(scripted_pod(blocked, container()))

    wait_for_reason(cluster, created, "CreateContainerConfigError", "blocked")

    assert phase_of(wait_until_running(cluster, created, "app")) == "Pending"
