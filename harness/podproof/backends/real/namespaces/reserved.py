"""The namespaces that `podproof rbac` sets aside for an account with no rights anywhere else."""

from podproof.kube.client import Client
from podproof.kube.errors import tolerating
from podproof.kube.objects import labels_of
from podproof.kube.resources import NAMESPACES

LABEL = "podproof.dev/reserved"
NAMES = [f"podproof-{number}" for number in range(1, 17)]
"""One for each worker of a default run."""


def find(client: Client) -> list[str]:
    """Those that exist, and that the user may use. A name alone does not make one podproof's."""
    found = []
    for name in NAMES:
        with tolerating(403, 404):
            if labels_of(client.get(NAMESPACES, "", name)).get(LABEL) == "true":
                found.append(name)
    return found
