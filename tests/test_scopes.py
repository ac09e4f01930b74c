"""The cluster at pytest's wider scopes."""

TESTS = """
import pytest
from podproof_fixtures.pods import pod

@pytest.fixture(scope="module")
def web(cluster_module):
    return cluster_module.start(pod("web"))

def test_one(web, cluster_module, cluster, cluster_session):
    assert cluster_module.get(web) and cluster.list("Pod") == []
    assert cluster_session.list("Pod") == []

def test_two(cluster_module):
    assert len(cluster_module.list("Pod")) == 1

class TestSteps:
    def test_first(self, cluster_class):
        cluster_class.start(pod("own"))

    def test_second(self, cluster_class):
        cluster_class.timeline("own").assert_order("Ready=True", "created")
"""


def test_a_shared_cluster_lasts_for_its_scope_and_explains_a_failure_once(pytester):
    session = "def test_last(cluster_session):\n    cluster_session.start(pod('left'))\n"
    later = """
        def test_other_module(cluster_module, cluster_session):
            assert (len(cluster_module.list("Pod")), len(cluster_session.list("Pod"))) == (0, 1)
    """
    pytester.makepyfile(test_a=TESTS + session, test_b=later)
    result = pytester.runpytest_subprocess("-rN")

    result.assert_outcomes(passed=5, failed=1)
    shown = result.stdout.str()
    assert (shown.count("Timeline of pod own"), shown.count("Events:")) == (1, 1)
    assert "podproof/" not in shown.partition("FAILURES")[2]


def test_a_refusal_shows_none_of_our_frames(pytester):
    pytester.makepyfile("""
        from podproof_fixtures.pods import pod
        def test_it(cluster):
            cluster.apply(pod("Not-Valid"))
    """)
    shown = pytester.runpytest_subprocess("-rN").stdout.str().partition("FAILURES")[2]
    assert ("is invalid" in shown, "podproof/" in shown) == (True, False)
