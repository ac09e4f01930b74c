def test_the_fixture_gives_each_test_a_fresh_cluster(pytester):
    pytester.makepyfile(
        """
        import pytest
        from podproof_fixtures.pods import pod

        @pytest.mark.parametrize("attempt", [1, 2])
        def test_it(cluster, attempt):
            assert cluster.get(pod("web")) is None
            cluster.start(pod("web"))
        """
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=2)


def test_a_failure_shows_the_timeline_and_the_seed(pytester):
    pytester.makepyfile(
        """
        from podproof_fixtures.pods import pod

        def test_it(cluster):
            assert cluster.start(pod("web"))["status"]["phase"] == "Failed"
        """
    )
    result = pytester.runpytest_subprocess("--podproof-seed", "7")
    result.stdout.fnmatch_lines(["Events:", "Timeline of pod web:", "*Ready=True*", "*seed 7*"])


def test_a_project_that_does_not_use_the_plugin_is_unaffected(pytester):
    pytester.makeconftest(
        """
        def pytest_addoption(parser):
            parser.addoption("--backend")
            parser.addoption("--seed")
        """
    )
    pytester.makepyfile(
        """
        import sys
        import pytest

        @pytest.fixture
        def cluster():
            return "mine"

        def test_it(cluster):
            assert cluster == "mine"
            assert "podproof.plugin" in sys.modules
            assert not {"kubernetes", "podproof.kube.objects"} & sys.modules.keys()
        """
    )
    result = pytester.runpytest_subprocess("--backend", "mine", "--seed", "abc")
    result.assert_outcomes(passed=1)


def test_a_cluster_that_cannot_explain_a_failure_does_not_end_the_session(pytester):
    pytester.makepyfile(
        """
        from podproof.cases import cluster_case
        from podproof_fixtures.pods import container, pod

        def test_refused_twice(cluster):
            for name in "ab":
                cluster.apply(pod(name, container(script="sleep 5; echo ~")))
            cluster.sleep(60)

        @cluster_case("demo/closed")
        def test_closed(cluster):
            cluster.close()
            assert False

        def test_next(cluster):
            pass
        """
    )
    result = pytester.runpytest_subprocess("-p", "podproof.runner.gate")
    result.assert_outcomes(failed=2, passed=1)


def test_a_failure_after_a_real_sleep_points_to_virtual_time(pytester):
    pytester.makepyfile(
        """
        import time

        def test_asleep(cluster):
            time.sleep(1.5)
            assert False

        def test_on_virtual_time(cluster, cluster_time):
            time.sleep(60)
            assert False
        """
    )
    assert pytester.runpytest_subprocess().stdout.str().count("add the cluster_time fixture") == 1


def test_a_case_runs_under_strict_markers(pytester):
    pytester.makepyfile(
        """
        from podproof.cases import cluster_case

        @cluster_case("team/namespace")
        def test_it(cluster):
            assert cluster.namespace
        """
    )
    pytester.runpytest_subprocess("--strict-markers").assert_outcomes(passed=1, warnings=0)
