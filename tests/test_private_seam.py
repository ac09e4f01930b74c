"""Only one module knows the private parts of the official client."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PRIVATE = re.compile(
    r"\b(rest_client|pool_manager|ws_client|RESTClientObject|_get_kube_config_loader\w*"
    r"|InClusterConfigLoader|(Configuration|ApiClient)\._\w+)\b"
)


def test_no_other_module_names_them():
    sources = [
        path for top in ("harness", "suites", "fixtures") for path in ROOT.glob(f"{top}/**/*.py")
    ]
    naming = {path.name for path in sources if PRIVATE.search(path.read_text(encoding="utf-8"))}
    # The async clients are other packages, which only happen to use the same names.
    assert naming == {"official_client.py", "async_clients.py"}
