from types import SimpleNamespace

import pytest

from podproof.backends.real.preflight import gates
from podproof.features import Feature
from podproof.kube.errors import ApiError

METRICS = b"""# TYPE kubernetes_feature_enabled gauge
kubernetes_feature_enabled{name="ContainerRestartRules",stage="ALPHA"} 1
kubernetes_feature_enabled{name="EnvFiles",stage="ALPHA"} 0
apiserver_current_inflight_requests{name="HostnameOverride"} 1
"""


def test_only_gates_that_are_on_count():
    assert gates.switched_on(SimpleNamespace(read=lambda path: METRICS)) == {Feature.RESTART_RULES}


def test_a_user_who_may_not_read_metrics_learns_of_none():
    def read(path):
        raise ApiError(403, "Forbidden", "no")

    assert gates.switched_on(SimpleNamespace(read=read)) == set()


@pytest.mark.parametrize(("server", "is_due"), [("v1.33.4", False), ("v1.34.3-eks-1", True)])
def test_a_gate_counts_only_in_the_release_before_its_default(server, is_due):
    assert gates.is_due_next(Feature.RESTART_RULES, server) is is_due
