"""Programs that the shell does not know: what is assumed of them, and what is refused."""

import pytest

from podproof import FakeCluster, NotSimulated
from podproof.kube.objects import dig
from podproof.kube.pods import container_statuses, is_finished, is_ready
from podproof_fixtures.pods import container, pod
from podproof_fixtures.scripts import SERVE

SERVES = "runs until SIGTERM and then exits 0"
SUCCEEDS = "exits 0 at once"


@pytest.fixture
def fake():
    with FakeCluster() as cluster:
        yield cluster


def assumptions(fake):
    fake.sleep(5)
    return [text.partition("assumes that ")[2] for text in fake.timeline("pod").assumptions]


@pytest.mark.parametrize(
    "script",
    [
        "migrate; serve",
        "migrate && serve",
        "migrate; exec serve; exit 1",
        "(migrate); (serve)",
        "sh -c migrate; sh -c serve",
        "migrate; serve & wait",
        "(migrate; serve) & sleep 99",
        "trap true TERM; migrate; serve",
        "step() { migrate; }; main() { step; serve; }; main",
        "{ migrate; serve; } > /tmp/log",
        "if migrate; then serve; fi",
        "echo a | migrate; echo b | serve",
        "for i in 1 2; do migrate; done; serve",
    ],
)
def test_only_the_last_word_is_the_workload(fake, script):
    fake.start(pod("pod", container("app", script)))
    assert assumptions(fake) == [f"migrate {SUCCEEDS}", f"serve {SERVES}"]


def test_an_image_without_a_command_serves_until_sigterm(fake):
    running = fake.start(pod("pod", {"name": "web", "image": "nginx:1.27"}, held=True))
    assert assumptions(fake) == [f"'<nginx:1.27>' {SERVES}"]
    fake.delete(running)
    assert fake.wait_for(running, is_finished, timeout=5)["status"]["phase"] == "Succeeded"


def test_a_workload_that_would_not_be_restarted_completes(fake):
    job = fake.apply(pod("pod", container("app", "python job.py"), restartPolicy="OnFailure"))
    assert fake.wait_for(job, is_finished)["status"]["phase"] == "Succeeded"
    assert assumptions(fake) == ["python exits 0 after a second"]


def test_a_given_script_stands_in_for_the_workload_alone(fake):
    fake.assume('echo "ran $1"; exit 3', container="app")
    app = container("app", "python migrate.py && python app.py")
    ended = fake.wait_for(fake.apply(pod("pod", app, restartPolicy="Never")), is_finished)
    assert (fake.logs(ended), ended["status"]["phase"]) == ("ran app.py\n", "Failed")


def test_the_latest_script_that_fits_is_used(fake):
    fake.assume(f"echo any; {SERVE}")
    fake.assume(f"echo redis; {SERVE}", image="redis")
    fake.assume(f"echo other tag; {SERVE}", image="redis:6")
    containers = [{"name": "cache", "image": "redis:7"}, {"name": "web", "image": "nginx"}]
    running = fake.start(pod("pod", *containers))
    assert [fake.logs(running, name) for name in ("cache", "web")] == ["redis\n", "any\n"]


@pytest.mark.parametrize(
    "script",
    [
        "a=$(curl x); sleep 9",
        "echo `curl x`",
        "curl x | grep ok",
        "curl x 2>&1 >/dev/null | cat; sleep 9",
        "f() { curl x; }; a=$(f; echo b)",
        "sh -c 'curl x' | cat",
    ],
)
def test_output_that_nobody_knows_is_not_read(fake, script):
    fake.apply(pod("pod", container("app", script)))
    with pytest.raises(NotSimulated, match="the output of curl, which container app reads"):
        fake.sleep(5)


def test_nor_is_it_read_in_a_probe(fake):
    probe = {"exec": {"command": ["sh", "-c", "redis-cli ping | grep PONG"]}}
    with pytest.raises(NotSimulated, match="the output of redis-cli"):
        fake.start(pod("pod", container(readinessProbe=probe)))


def test_discarded_output_is_not_missed(fake):
    running = fake.start(pod("pod", container("app", f"echo $(curl >/dev/null; echo a); {SERVE}")))
    assert fake.logs(running) == "a\n"


def test_a_given_script_may_feed_a_pipe(fake):
    fake.assume("echo a; echo b")
    job = fake.apply(pod("pod", container("app", "report | grep b"), restartPolicy="Never"))
    assert fake.logs(fake.wait_for(job, is_finished)) == "b\n"


@pytest.mark.parametrize(
    "command",
    [["login", "$(TOKEN)"], ["$(TOKEN)"], ["sh", "-c", "$TOKEN; ./run-$TOKEN"]],
)
@pytest.mark.parametrize("given", [False, True])
def test_no_assumption_holds_a_secret(fake, command, given):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "keys"}}
    fake.apply(secret | {"stringData": {"TOKEN": "hunter2"}})
    if given:
        fake.assume(f"echo hunter2; {SERVE}")
    app = container(envFrom=[{"secretRef": {"name": "keys"}}]) | {"command": command}
    fake.start(pod("pod", app))
    assert assumptions(fake)
    assert "hunter2" not in str(fake.timeline("pod"))


@pytest.mark.parametrize(("script", "ready"), [("nginx", True), (SERVE, False)])
def test_only_an_assumed_program_answers_a_network_probe(fake, script, ready):
    app = container("app", script, readinessProbe={"httpGet": {"port": 80}})
    created = fake.apply(pod("pod", app))
    fake.sleep(30)
    assert dig(container_statuses(fake.get(created)), "app", "state", "running")
    assert is_ready(fake.get(created)) == ready
    assert ("httpGet on port 80 succeeds" in assumptions(fake)) == ready
