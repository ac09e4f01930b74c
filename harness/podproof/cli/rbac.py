"""Print the manifests that grant a run its rights."""

import argparse
from collections.abc import Iterator

import yaml

from podproof.kube.objects import Object
from podproof.settings import namespace_name

_NAME = "podproof"
_RBAC = "rbac.authorization.k8s.io"


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--allow-disruptive", action="store_true", help="for a run with that flag")
    add(
        "--namespace",
        action="append",
        type=namespace_name,
        default=[],
        metavar="NAME",
        help="for a run with that flag; repeatable",
    )


def execute(arguments: argparse.Namespace) -> int:
    manifests = _manifests(list(dict.fromkeys(arguments.namespace)), arguments.allow_disruptive)
    print(yaml.safe_dump_all(manifests, sort_keys=False, default_flow_style=None), end="")
    return 0


def _manifests(namespaces: list[str], disruptive: bool) -> Iterator[Object]:
    from podproof.backends.real.preflight import rights

    needed = rights.needed(borrows_namespaces=bool(namespaces), disruptive=disruptive)
    # The account has a namespace of its own, since a run refuses one that holds its own Job.
    yield {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": _NAME}}
    account = {"name": _NAME, "namespace": _NAME}
    yield {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": account}
    if everywhere := [right for right in needed if not (namespaces and right.namespaced)]:
        yield from _grant("ClusterRole", {}, rights.as_rules(everywhere))
    for namespace in namespaces:
        rules = rights.as_rules(right for right in needed if right.namespaced)
        yield from _grant("Role", {"namespace": namespace}, rules)


def _grant(kind: str, where: Object, rules: list[Object]) -> Iterator[Object]:
    metadata = {"name": _NAME, **where}
    yield {"apiVersion": f"{_RBAC}/v1", "kind": kind, "metadata": metadata, "rules": rules}
    yield {
        "apiVersion": f"{_RBAC}/v1",
        "kind": f"{kind}Binding",
        "metadata": metadata,
        "roleRef": {"apiGroup": _RBAC, "kind": kind, "name": _NAME},
        "subjects": [{"kind": "ServiceAccount", "name": _NAME, "namespace": _NAME}],
    }
