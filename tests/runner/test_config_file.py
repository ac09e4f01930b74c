import subprocess
import sys

import pytest

from podproof.cli import main, parser
from podproof.errors import UsageError
from podproof.reporting.files import write_report
from podproof.runner.config_file import options_of
from support.reports import report, result


@pytest.fixture
def options(tmp_path):
    def read(text, *flags, encoding="utf-8"):
        (tmp_path / "podproof.yaml").write_bytes(text.encode(encoding))
        return options_of(
            parser().parse_args(["run", f"--config={tmp_path}/podproof.yaml", *flags])
        )

    return read


def test_a_flag_wins_over_its_key(options):
    text = "backend: existing\ncontext: a\nnamespace: [x, y]\nretries: 2\n"
    chosen = options(text, "--context=b", "--namespace=z", "--retries=0")
    assert (chosen.context, chosen.namespaces, chosen.retries) == ("b", ["z"], 0)
    assert options(text, "--in-cluster").context is None
    assert options(text, "--backend=fake").namespaces == []


def test_a_path_is_relative_to_the_file(options, tmp_path):
    assert options("report: out").report == tmp_path / "out"


@pytest.mark.parametrize("selector", ["a=1,b=true", "[a=1, b=true]", "{a: 1, b: true}"])
def test_a_node_selector_is_taken_however_it_is_written(options, selector):
    chosen = options(f"backend: kind\nnode_selector: {selector}")
    assert chosen.node_labels == {"a": "1", "b": "true"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_needs_no_quotes_where_the_api_takes_only_text(options, encoding):
    text = "pod:\r\n  metadata: {labels: {centre: 0420, inject: false, since: 2024-01-01}}\r\n"
    labels = options(text, encoding=encoding).pod["metadata"]["labels"]
    assert labels == {"centre": "0420", "inject": "false", "since": "2024-01-01"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "\nworkload-image: x",
            "line 2: unknown key 'workload-image'; did you mean workload_image",
        ),
        ("pod: {metdata: {}}", "did you mean metadata"),
        ("pod: {metadata: {labels: [a]}}", "without dashes"),
        ("pod: {spec: {containers: []}}", "`container` is merged into every container"),
        ("pod: &a {spec: {x: *a}}", "contains itself"),
        ("pod: {spec: {a: 1, a: 2}}", "a is given twice"),
        ("container: {resources: {limits: {memory: 1GB}}}", "such as 100m or 64Mi"),
        ("strict: maybe", "true or false"),
        ("seed: x", "not a whole number"),
        ("timeout_scale: 0", "above 0"),
        ("backend: minikube", "one of fake, kind, existing"),
        ("format: 2\nnewer: 1", "reads format 1; upgrade it"),
        ("context: staging", "the key context has no effect on the fake backend"),
        ("backend: kind\nnode_selector: [a=1, a=2]", "two values"),
        ("- strict", "expected an entry with the keys"),
    ],
)
def test_a_mistake_is_named_with_its_fix(options, text, message):
    with pytest.raises(UsageError, match=message):
        options(text)


@pytest.mark.parametrize(
    "arguments",
    [
        ["--report=out", "no-such-suite"],
        ["--report", "out", "--backend=existing"],
        ["--report=out", "--known-failures=bad.yaml"],
        ["--report=out", "--no-such-flag"],
        ["--report=out", "--config=absent.yaml"],
        ["--config=bad.yaml"],
    ],
)
def test_a_run_that_cannot_start_leaves_no_old_report(pytester, arguments):
    pytester.makefile(".yaml", bad="report: out\nnonsense: 1")
    old = pytester.mkdir("out") / "junit.xml"
    write_report(report(result()), old.parent)
    assert pytester.run(sys.executable, "-m", "podproof", "run", *arguments).ret == 2
    assert not old.exists()


def test_asking_for_help_leaves_the_report(tmp_path):
    write_report(report(result()), tmp_path)
    with pytest.raises(SystemExit):
        main(["run", f"--report={tmp_path}", "--help"])
    assert (tmp_path / "junit.xml").exists()


def test_the_file_can_select_cases_and_a_stray_module_breaks_no_worker(pytester):
    pytester.makefile(".yaml", podproof="suites: termination_order\nk: cluster\nn: 2")
    pytester.makepyfile(operator="raise RuntimeError", queue="raise RuntimeError")
    command = [sys.executable, "-P", "-c", "from podproof.cli import main; exit(main())"]
    done = subprocess.run(
        [*command, "run", "--config=podproof.yaml"], capture_output=True, text=True
    )
    assert done.stdout.splitlines()[-1].startswith("CONFORMS: 3 passed"), done.stdout + done.stderr


def test_under_plain_pytest_it_shapes_what_apply_creates_and_no_more(pytester):
    pytester.makefile(".yaml", podproof="pod: {metadata: {labels: {team: a}}}\nretries: 1")
    pytester.makepyfile("""
        from kubernetes.client import CoreV1Api
        from podproof_fixtures.pods import pod

        def test_it(cluster):
            applied = cluster.apply(pod("applied"))
            assert applied["metadata"]["labels"] == {"team": "a"}
            assert applied["spec"]["securityContext"] == {}
            assert cluster.apply(pod("applied"))["metadata"]["labels"] == {"team": "a"}
            sent = CoreV1Api(cluster.api_client).create_namespaced_pod(cluster.namespace, pod())
            assert not sent.metadata.labels
    """)
    pytester.runpytest_subprocess("--podproof-config=podproof.yaml").assert_outcomes(passed=1)
