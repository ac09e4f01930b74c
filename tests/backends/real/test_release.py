"""An emulated version and the reported feature gates count for more than the version string."""

import pytest

from podproof.backends.real.preflight import first_pod
from podproof.cases import Case
from podproof.fake.apiserver import Response
from podproof.features import Feature, ServerRelease
from podproof.verdict.releases import why_it_does_not_apply
from podproof.verdict.results import NodeRecord
from support.admission import forbidden
from support.served_cluster import reply

METRICS = b"""# TYPE kubernetes_feature_enabled gauge
kubernetes_feature_enabled{name="ContainerRestartRules",stage="ALPHA"} 1
kubernetes_feature_enabled{name="JobManagedBy",stage="BETA"} 0
apiserver_current_inflight_requests{name="HostnameOverride"} 1
"""


def version(emulated_minor):
    emulation = {"emulationMajor": "1", "emulationMinor": emulated_minor}
    return reply(200, {"gitVersion": "v1.35.3"} | emulation)


def test_workers_learn_the_emulated_version_and_the_gates(new_backend, served, monkeypatch):
    monkeypatch.setattr(first_pod, "_run", lambda *_: ("node", 1))
    answers = {"/version": version("33"), "/metrics": Response(200, METRICS)}
    served.intercept = lambda request: answers.pop(request.path, None)
    first = new_backend()
    first.start(print, for_cases=True)
    for backend in (first, new_backend()):
        assert backend.findings.gates == {"ContainerRestartRules": True, "JobManagedBy": False}
        assert backend.versions().items() >= {"server": "v1.35.3", "emulated": "1.33"}.items()
        assert "JobManagedBy is switched off" in backend.why_unsupported(Feature.JOB_MANAGED_BY)
        assert "v1.35.3 emulating 1.33" in backend.why_unsupported(Feature.ENV_FILES)
        assert backend.why_unsupported(Feature.RESTART_RULES) is None
    first.stop(print)


def test_the_version_decides_if_there_is_no_emulation_and_no_metrics(new_backend, served):
    answers = {"/version": version("35"), "/metrics": forbidden("get", "metrics")}
    served.intercept = lambda request: answers.get(request.path)
    backend = new_backend()
    backend.start(print, for_cases=False)
    backend.stop(print)
    assert "emulated" not in backend.versions()
    assert backend.why_unsupported(Feature.ENV_FILES) is None


@pytest.mark.parametrize(("server", "counts"), [("v1.33.4", False), ("v1.34.3-eks-1", True)])
def test_a_gate_that_is_on_counts_only_one_release_early(server, counts):
    release = ServerRelease(server, gates={"ContainerRestartRules": True})
    assert (release.why_unsupported(Feature.RESTART_RULES) is None) is counts


@pytest.mark.parametrize(
    ("span", "kubelet", "actual"),
    [
        (">=1.34", "", "v1.35.3 emulating 1.33"),
        (">=1.34", "v1.35.3", "v1.35.3 emulating 1.33"),
        (">=1.33", "v1.32.1", "v1.32.1"),
        (">=1.33.4", "", ""),
        ("<1.35", "", ""),
        ("<1.33", "v1.32.1", ""),
    ],
)
def test_a_range_goes_by_the_emulated_version(span, kubelet, actual):
    case = Case(id="a/b", rule="", versions=span)
    versions = {"server": "v1.35.3", "emulated": "1.33"}
    reason = why_it_does_not_apply(case, [NodeRecord("node", kubelet, "")], versions)
    assert reason.partition("and this is ")[2] == actual
