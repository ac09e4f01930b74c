"""Record how a stock API server describes itself, for the fake to serve and to derive from.

    python scripts/record_stock.py --kubeconfig FILE

Use a new kind cluster of the release that the fake follows. Then run `generate_schemas.py`.
"""

import argparse
import json
import lzma
from pathlib import Path
from typing import Any

from kubernetes import config

from podproof.kube.http import HttpApi
from podproof.kube.objects import without

FOLDER = Path(__file__).parent.parent / "harness/podproof/fake/apiserver"
RBAC = "/apis/rbac.authorization.k8s.io/v1"
BOOTSTRAP = "labelSelector=kubernetes.io/bootstrapping"


def main() -> None:
    parser = argparse.ArgumentParser(description="Record a stock API server's descriptions.")
    parser.add_argument("--kubeconfig", required=True, help="of the cluster to read")
    http = HttpApi(config.new_client_from_config(parser.parse_args().kubeconfig))

    def read(path: str) -> Any:
        return json.loads(http.read(path))

    versions = [v["groupVersion"] for group in read("/apis")["groups"] for v in group["versions"]]
    resources, schemas = {}, {}
    for version, root in {"v1": "api/v1", **{v: f"apis/{v}" for v in versions}}.items():
        entries = read(f"/{root}")["resources"]
        resources[version] = [without(entry, "storageVersionHash") for entry in entries]
        schemas |= read(f"/openapi/v3/{root}")["components"]["schemas"]
    roles = {
        role["metadata"]["name"]: role["rules"]
        for role in read(f"{RBAC}/clusterroles?{BOOTSTRAP}")["items"]
        if not role["metadata"]["name"].startswith("system:controller:")
    }
    bindings = [
        without(binding, "metadata") | {"metadata": {"name": binding["metadata"]["name"]}}
        for binding in read(f"{RBAC}/clusterrolebindings?{BOOTSTRAP}")["items"]
        if any(subject["kind"] == "Group" for subject in binding.get("subjects", ()))
    ]
    _write_by_line("discovery.json", resources)
    _write_by_line("access/roles.json", {"bindings": bindings, **roles})
    (FOLDER / "openapi.json.xz").write_bytes(lzma.compress(json.dumps(schemas).encode()))


def _write_by_line(name: str, table: dict[str, Any]) -> None:
    lines = (f'"{key}":{json.dumps(value, separators=",:")}' for key, value in table.items())
    (FOLDER / name).write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
