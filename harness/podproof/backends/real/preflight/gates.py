"""Feature gates that a cluster has switched on a release before they are the default."""

import re

from podproof.errors import Inconclusive
from podproof.features import ON_BY_DEFAULT_SINCE, Feature, parse_version
from podproof.kube.errors import ApiError
from podproof.kube.http import HttpApi

_ENABLED = re.compile(r'^kubernetes_feature_enabled\{name="(\w+)".* 1$', re.MULTILINE)


def is_due_next(feature: Feature, server_version: str) -> bool:
    """Any earlier, the code behind a gate is too far from what was promised in the end."""
    major, minor, _ = parse_version(server_version)
    return ON_BY_DEFAULT_SINCE.get(feature) == (major, minor + 1)


def switched_on(http: HttpApi) -> set[str]:
    """By the API server's metrics. None, for a user who may not read them."""
    try:
        return set(_ENABLED.findall(http.read("/metrics").decode(errors="replace")))
    except (ApiError, Inconclusive):
        return set()
