"""Finds the smallest scenario that still shows a finding.

A play takes a real cluster a quarter of a minute, but it can do many at once. So each round tries
every simplification side by side, and then those that worked on top of each other.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any, TypeAlias

from podproof.explore.model import is_playable, play_on_a_fake
from podproof.explore.scenario import Container, Hook, Probe, Scenario, chosen
from podproof.kube.times import SECOND

Edit: TypeAlias = Callable[[Scenario], Scenario]
Shows: TypeAlias = Callable[[list[Scenario]], list[bool]]


def shrink(scenario: Scenario, shows: Shows, rounds: int) -> list[Scenario]:
    """Ever smaller scenarios that have shown it, beginning with the one given."""
    path, answers = [scenario], {scenario: True}

    def showing(candidates: list[Scenario]) -> list[bool]:
        new = [c for c in dict.fromkeys(candidates) if c not in answers and is_playable(c)]
        answers.update(zip(new, shows(new), strict=True))
        return [answers.get(candidate, False) for candidate in candidates]

    for edits_of in (_removals, _simplifications, _removals):
        for _ in range(rounds):
            edits = [edit for edit in edits_of(path[-1]) if edit(path[-1]).size < path[-1].size]
            results = showing([edit(path[-1]) for edit in edits])
            good = [edit for edit, worked in zip(edits, results, strict=True) if worked]
            if not good:
                break
            stacked = list(accumulate(good, lambda so_far, edit: edit(so_far), initial=path[-1]))
            kept = [s for s, worked in zip(stacked, showing(stacked), strict=True) if worked]
            path.append(min(kept, key=lambda smaller: smaller.size))
            if path[-1] == stacked[-1]:
                break
    return path


def _removals(scenario: Scenario) -> Iterator[Edit]:
    for container in reversed(scenario.containers):
        yield partial(_without_container, container.name)
    for container in scenario.containers:
        yield partial(_reset, container.name, chosen(container))
    for step in scenario.steps:
        yield partial(_without_step, step)
    for field, default in chosen(scenario).items():
        yield partial(_replace, {field: default})


def _simplifications(scenario: Scenario) -> Iterator[Edit]:
    for container in scenario.containers:
        for field, default in chosen(container).items():
            yield partial(_reset, container.name, {field: default})
    for container in scenario.containers:
        for field in chosen(container):
            if isinstance(part := getattr(container, field), Hook | Probe):
                for detail, default in chosen(part).items():
                    yield partial(_reset_within, container.name, field, {detail: default})
    for index, step in enumerate(scenario.steps):
        if step.removes:
            yield partial(_reset_step, index, {"action": "delete", "seconds": None})


def _without_container(name: str, scenario: Scenario) -> Scenario:
    rest = tuple(container for container in scenario.containers if container.name != name)
    if not any(container.role == "regular" for container in rest):
        return scenario
    steps = [step for step in scenario.steps if step.target != name]
    if scenario.steps and steps[:1] and (steps[0].of == name or steps[0] != scenario.steps[0]):
        # The step keeps its time, since it has lost the state that it waited for.
        played = play_on_a_fake(scenario)
        at = next((act.instant for act in played.acts if act.step == steps[0]), played.until)
        wait = round((at - played.history[0].seen_at) / SECOND) + 1
        steps[0] = replace(steps[0], when="accepted", of="", wait=wait)
    return replace(scenario, containers=rest, steps=tuple(steps))


def _without_step(step: object, scenario: Scenario) -> Scenario:
    steps = [other for other in scenario.steps if other != step]
    if steps and steps[0] != (first := scenario.steps[0]) and not steps[0].when:
        steps[0] = replace(steps[0], when=first.when, of=first.of, wait=first.wait + steps[0].wait)
    return replace(scenario, steps=tuple(steps))


def _replace(values: dict[str, Any], scenario: Scenario) -> Scenario:
    return replace(scenario, **values)


def _reset(name: str, values: dict[str, Any], scenario: Scenario) -> Scenario:
    return _changing(name, lambda container: replace(container, **values), scenario)


def _reset_within(name: str, field: str, values: dict[str, Any], scenario: Scenario) -> Scenario:
    def change(container: Container) -> Container:
        part = getattr(container, field)
        return replace(container, **{field: part and replace(part, **values)})

    return _changing(name, change, scenario)


def _reset_step(index: int, values: dict[str, Any], scenario: Scenario) -> Scenario:
    steps = (replace(s, **values) if i == index else s for i, s in enumerate(scenario.steps))
    return replace(scenario, steps=tuple(steps))


def _changing(name: str, change: Callable[[Container], Container], scenario: Scenario) -> Scenario:
    containers = (change(c) if c.name == name else c for c in scenario.containers)
    return replace(scenario, containers=tuple(containers))
