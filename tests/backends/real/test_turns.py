"""Workers are processes, so each test forks some, which write down what they do."""

import multiprocessing
import time

from podproof.backends.real.kind.turns import Turns
from podproof.features import Feature

KUBELET, REBOOT = Feature.KUBELET_RESTART, Feature.NODE_REBOOT
FORK = multiprocessing.get_context("fork")


def note(folder, line):
    with (folder / "notes").open("a") as notes:
        notes.write(f"{line}\n")


def run_together(folder, *tests):
    workers = [FORK.Process(target=test, args=(Turns(folder),), daemon=True) for test in tests]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join(30)
    assert [worker.exitcode for worker in workers] == [0] * len(workers)
    return (folder / "notes").read_text().splitlines()


def test_one_restart_serves_all_who_wait_and_spares_a_running_test(tmp_path):
    all_have_begun = FORK.Barrier(4)

    def restarting(turns):
        with turns.take((KUBELET,)):
            all_have_begun.wait()
            turns.share("kubelet-node", lambda: note(tmp_path, "restart"))
            note(tmp_path, "back")

    def ordinary(turns):
        with turns.take(()):
            all_have_begun.wait()
            time.sleep(0.5)
            note(tmp_path, "ordinary ends")

    notes = run_together(tmp_path, restarting, restarting, restarting, ordinary)

    assert notes == ["ordinary ends", "restart", "back", "back", "back"]


def test_a_case_never_meets_another_kind_of_upheaval(tmp_path):
    def needing(feature):
        def test(turns):
            with turns.take((feature,)):
                note(tmp_path, feature)
                time.sleep(0.3)
                turns.share(feature, lambda: note(tmp_path, feature))
                note(tmp_path, feature)

        return test

    notes = run_together(tmp_path, needing(KUBELET), needing(REBOOT))

    assert notes in ([KUBELET] * 3 + [REBOOT] * 3, [REBOOT] * 3 + [KUBELET] * 3)


def test_an_earlier_restart_does_not_stand_in_for_a_later_one(tmp_path):
    def twice(turns):
        with turns.take(()):
            for _ in range(2):
                turns.share("kubelet-node", lambda: note(tmp_path, "restart"))

    assert run_together(tmp_path, twice) == ["restart", "restart"]
