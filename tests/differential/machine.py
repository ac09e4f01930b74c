"""The state machine. Hypothesis picks the sequence of rules, and a seed for each step.

One seed a step, rather than a draw for each choice, keeps generation cheap. A difference is
collected, not raised, so that one run reports them all.
"""

from random import Random

import hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from differential.comparison import Tally
from differential.steps import Steps
from differential.world import World

_SETTINGS = hypothesis.settings(
    stateful_step_count=100,
    phases=[hypothesis.Phase.generate],
    database=None,
    deadline=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
_CREATE = (Steps.create, Steps.create_with_generated_name)
_READ = (Steps.get, Steps.list, Steps.list)
_WRITE = (*(Steps.update, Steps.patch, Steps.apply) * 2, Steps.patch_with_directives)
_DELETE = (Steps.delete, Steps.delete, Steps.delete, Steps.delete_collection)
_OTHER = (Steps.subresource, Steps.subresource, Steps.subresource, Steps.malformed)


def _one_of(name, *choices):
    def take(self, seed):
        if not self.world.pair.diverged:
            # Hypothesis repeats values on purpose; here that would only repeat requests.
            self.steps.rng.seed(f"{seed}/{self.steps.rng.random()}")
            self.steps.rng.choice(choices)(self.steps)

    take.__name__ = name  # Hypothesis tells rules apart by name.
    return rule(seed=st.integers())(take)


class Requests(RuleBasedStateMachine):
    def __init__(self, world, rng):
        super().__init__()
        self.world, self.steps = world, Steps(world, rng)

    # Hypothesis pads its early examples with the rule whose name sorts first.
    anything = _one_of("anything", *_CREATE, *_READ, *_WRITE * 3, *_DELETE, *_OTHER)
    create = _one_of("create", *_CREATE)
    read = _one_of("read", *_READ)
    update = _one_of("update", Steps.update)
    apply = _one_of("apply", Steps.apply)
    write = _one_of("write", *_WRITE)
    delete = _one_of("delete", *_DELETE)
    other = _one_of("other", *_OTHER)

    def teardown(self):
        try:
            if not self.world.pair.diverged:
                self.steps.watch()
        finally:
            self.world.close(self.steps.resource)


def compare(new_fake, real, requests, seed):
    """Runs examples, each against a new fake, until at least `requests` have been compared."""
    tally, rng = Tally(), Random(seed)
    while (left := requests - tally.codes.total()) > 0:
        settings = hypothesis.settings(_SETTINGS, max_examples=2 + left // 150)
        seeded = hypothesis.seed(rng.getrandbits(64))
        machine = seeded(lambda: Requests(World(new_fake(), real, tally), rng))
        run_state_machine_as_test(machine, settings=settings)
    return tally
