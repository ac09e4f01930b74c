"""Explores a fake that has a deliberate fault, against one that has none."""

import pytest

from podproof.explore.model import play_on_a_fake
from podproof.explore.venue import Venue


def switch_on(inject, monkeypatch):
    """Only while a scenario plays on the cluster under test."""
    play = Venue._play

    def faulty(venue, scenario):
        with pytest.MonkeyPatch.context() as patch:
            inject(patch)
            return play(venue, scenario)

    monkeypatch.setattr(Venue, "_play", faulty)


def played_with(inject, scenario):
    with pytest.MonkeyPatch.context() as patch:
        inject(patch)
        return play_on_a_fake.__wrapped__(scenario)
