"""Keeps an application apart from what a borrowed namespace holds already."""

from collections.abc import Iterator

from podproof.backends.real.namespaces.neighbours import Neighbours, selects
from podproof.check.application import Application, template_of
from podproof.cluster import Cluster
from podproof.kube.objects import Object, clone, dig, entries_in, name_of, without
from podproof.kube.resources import ENDPOINTS, INGRESSES, SERVICE_ACCOUNTS, SERVICES

_TOKEN_SECRET = "kubernetes.io/service-account-token"


class Borrowing:
    def __init__(self, cluster: Cluster, application: Application, neighbours: Neighbours) -> None:
        self._cluster, self._neighbours = cluster, neighbours
        self._support = {
            (d.object["kind"], name_of(d.object)): d.object for d in application.support
        }
        self._accounts: dict[str, str] = {}

    def why_not(self, obj: Object) -> str:
        """Why an object that is no workload must be left out. Empty if it may be created."""
        if obj["kind"] in ("Role", "RoleBinding") or obj.get("type") == _TOKEN_SECRET:
            return "it would give the pods access to what the namespace holds already"
        return ""

    def clash_of(self, obj: Object) -> str:
        """What a Service would take over by its name alone."""
        if obj["kind"] != "Service":
            return ""
        if self._neighbours.has(ENDPOINTS, name_of(obj)):
            return f"Endpoints {name_of(obj)}"
        for ingress in self._neighbours.of(INGRESSES):
            if name_of(obj) in _services_behind(ingress):
                return f"Ingress {name_of(ingress)}, which leads to Service {name_of(obj)},"
        return ""

    def reached_by(self, workload: Object) -> Iterator[str]:
        """Says how the workload would meet an object that the run did not create."""
        plural = f"{workload['kind'].lower()}s"
        yield from self._neighbours.reached_by(plural, workload, self._support)
        labels = dig(template_of(workload), "metadata", "labels", default={})
        for service in self._neighbours.of(SERVICES):
            selector = dig(service, "spec", "selector")
            if selector and selects({"matchLabels": selector}, labels):
                yield f"get the traffic of Service {name_of(service)}, which is not the run's"

    def has_account(self, name: str) -> bool:
        """Whether the namespace has an account of that name, other than its default one."""
        return name != "default" and self._neighbours.has(SERVICE_ACCOUNTS, name)

    def with_a_new_account(self, workload: Object) -> Object:
        """Bindings and cloud roles go by an account's name, so the pods get one that nobody knows.

        It has the pull secrets of the account that it stands in for, and nothing else.
        """
        name = account_of(workload)
        existing = (a for a in self._neighbours.of(SERVICE_ACCOUNTS) if name_of(a) == name)
        original = self._support.get(("ServiceAccount", name)) or next(existing, None)
        if original is None and name != "default":
            return workload  # There is no such account, which is a finding.
        if name not in self._accounts:
            account = {
                "apiVersion": "v1",
                "kind": "ServiceAccount",
                "metadata": {"name": self._cluster.unique_name(str(len(self._accounts)))},
            }
            for field in ("imagePullSecrets", "automountServiceAccountToken"):
                if original and field in original:
                    account[field] = original[field]
            self._accounts[name] = name_of(self._cluster.apply(account))
        workload = clone(workload)
        pod = template_of(workload)
        pod["spec"] = without(pod["spec"], "serviceAccount")
        pod["spec"]["serviceAccountName"] = self._accounts[name]
        return workload


def account_of(workload: Object) -> str:
    spec = template_of(workload)["spec"]
    return str(spec.get("serviceAccountName") or spec.get("serviceAccount") or "default")


def _services_behind(ingress: Object) -> list[str]:
    rules = entries_in(dig(ingress, "spec", "rules"))
    backends = [path.get("backend") for r in rules for path in entries_in(dig(r, "http", "paths"))]
    return [dig(b, "service", "name") for b in [dig(ingress, "spec", "defaultBackend"), *backends]]
