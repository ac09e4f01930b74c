"""No case depends on luck. `SEEDS=100 pytest tests/test_seeds.py` tries more than CI does."""

import os

import pytest

from podproof import FakeCluster
from podproof.cluster import observer_of
from support.running import CLUSTER_CASES, run_case


@pytest.mark.parametrize("case_id", CLUSTER_CASES)
def test_the_case_passes_under_every_seed(case_id):
    for seed in range(1, int(os.environ.get("SEEDS", "3")) + 1):
        print(f"seed {seed}")
        with FakeCluster(seed=seed) as cluster:
            run_case(case_id, cluster)
            observer_of(cluster).check_invariants()
