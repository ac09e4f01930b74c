"""`podproof explore` leaves a real cluster as it found it."""

import signal

import pytest

from podproof.kube.resources import PODS
from support.machine import eventually
from support.served_cluster import reply


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_after_a_signal(machine, existing, served, as_found, number):
    run = machine.podproof("explore", *existing, "--seed=1", "--report=report")
    eventually(lambda: sum(name.startswith("explore-") for name in served.names(PODS)) > 1)

    run.send_signal(number)

    assert run.finish() == 3
    assert "NO VERDICT: the run was interrupted" in run.output
    assert (machine.folder / "report" / "report.json").exists()
    as_found()
    assert machine.records() == []


def test_a_policy_that_refuses_every_scenario_gives_no_verdict(machine, existing, served, as_found):
    def refuse(request):
        if request.method == "POST" and b'"name": "explore-' in request.body.replace(
            b'":"', b'": "'
        ):
            message = 'admission webhook "finalizers.example.com" denied the request: no finalizers'
            return reply(403, {"kind": "Status", "reason": "Forbidden", "message": message})
        return None

    served.intercept = refuse
    run = machine.podproof("explore", *existing, "--seed=1", "--scenarios=3")

    assert run.finish() == 3
    assert "3 unsupported: a policy refuses it" in run.output
    as_found()
