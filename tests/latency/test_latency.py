import json
import random

import pytest

from podproof.cli import main
from podproof.kube.times import SECOND
from podproof.latency.stopwatch import Stopwatch
from podproof.verdict.latency import STEPS, figures_of, is_slower

HOOK = "container: {lifecycle: {postStart: {exec: {command: [sleep, '%d']}}}}"


@pytest.fixture
def latency(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)

    def latency(folder, *flags, config=""):
        (tmp_path / "config.yaml").write_text(config)
        status = main(["latency", "--config=config.yaml", f"--report={folder}", *flags])
        cases = json.loads((tmp_path / folder / "report.json").read_text())["cases"]
        return status, {case["latency"]["step"]: case for case in cases}

    return latency


def test_every_step_of_every_pod_is_measured(latency, capsys):
    status, steps = latency("out", "--pods=12")
    assert (status, list(steps)) == (0, list(STEPS))
    assert {sum(map(len, c["latency"]["samples"].values())) for c in steps.values()} == {12}
    assert steps["PodScheduled"]["properties"]["max"] < steps["Ready"]["properties"]["median"]
    output = capsys.readouterr().out
    assert "No real cluster was tested" in output
    assert "CONFORMS: 12 pods measured; no --max was given" in output


def test_a_limit_gates_on_p95(latency):
    assert latency("out", "--max", "Ready=5")[0] == 0
    status, steps = latency("out", "--max", "ready=5s", "--max=Removed=9", config=HOOK % 6)
    assert (status, steps["Ready"]["outcome"], steps["Removed"]["outcome"]) == (
        1,
        "failed",
        "passed",
    )
    assert 6 <= steps["Ready"]["properties"]["p95"] < 9


def test_a_pod_that_is_never_ready_breaks_a_limit_and_otherwise_leaves_no_verdict(latency, capsys):
    assert latency("out", config=HOOK % 500)[0] == 3
    assert "was not Ready after 90 s" in capsys.readouterr().out
    assert latency("out", "--max=Ready=5", config=HOOK % 500)[0] == 1


def test_a_pod_that_cannot_be_scheduled_says_nothing_of_a_limit(latency, capsys):
    assert latency("out", "--max=Ready=5", config="pod: {spec: {nodeSelector: {a: b}}}")[0] == 3
    assert "was still being scheduled" in capsys.readouterr().out


def test_diff_fails_only_on_a_slowdown(latency, capsys):
    latency("a", "--seed=1"), latency("b", "--seed=2"), latency("slow", "--seed=3", config=HOOK % 2)
    assert [main(["diff", *pair]) for pair in (("a", "b"), ("slow", "a"))] == [0, 0]
    capsys.readouterr()
    assert main(["diff", "a", "slow"]) == 1
    assert "latency/Ready: median " in capsys.readouterr().out.partition("Slower")[2]


@pytest.mark.parametrize("flag", ["--pods=2", "-n9"])
def test_runs_that_cannot_be_compared_leave_no_verdict(latency, flag):
    latency("a"), latency("b", flag)
    assert main(["diff", "a", "b"]) == 3


@pytest.mark.parametrize("limit", ["Ready", "Ready=0", "Ready=nan", "Running=5", "Ready=5m"])
def test_a_wrong_limit_is_bad_usage(limit, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["latency", "--max", limit])
    assert limit.partition("=")[0] in capsys.readouterr().err.splitlines()[-1]


def test_a_percentile_is_a_time_that_a_pod_took():
    assert figures_of(range(200, 0, -1)) == {"median": 100, "p95": 190, "p99": 198, "max": 200}


@pytest.mark.parametrize("pods", [10, 30, 300])
def test_noise_is_never_a_slowdown_and_two_seconds_always_are(pods):
    chance = random.Random(pods)

    def run(delay=0):
        return [delay + 0.3 + chance.random() + chance.expovariate(10) for _ in range(pods)]

    assert not any(is_slower(run(), run(), 5) for _ in range(500))
    assert all(is_slower(run(), run(2), 5) for _ in range(500))


def test_a_slow_tail_counts_unless_one_hiccup_explains_it():
    assert is_slower([1] * 30, [1] * 24 + [10] * 6, 5)
    assert not is_slower([1] * 30, [1] * 25 + [10] * 5, 5)


def test_an_image_pull_is_kept_apart():
    clock = iter(seconds * SECOND for seconds in (0, 1, 2, 9, 10))
    stopwatch = Stopwatch(clock.__next__, "pod")

    def show(*true):
        status = {"conditions": [{"type": name, "status": "True"} for name in true]}
        stopwatch.note_pod("MODIFIED", {"metadata": {"name": "pod"}, "status": status})

    show(), show("PodScheduled")
    for reason in ("Pulling", "Pulled"):
        stopwatch.note_event("ADDED", {"reason": reason, "involvedObject": {"name": "pod"}})
    show("PodScheduled", "Ready")

    assert stopwatch.lives["pod"].seconds() == {"PodScheduled": 1, "ImagePull": 7, "Ready": 3}
