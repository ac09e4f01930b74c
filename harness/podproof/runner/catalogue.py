"""Every case of the installed suites, read from the tests that check them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from podproof.cases import Case, Check, Level, checks_of
from podproof.runner import teams
from podproof.runner.invocation import PACKAGE, suites_folder


@dataclass(frozen=True)
class Entry:
    case: Case
    levels: list[Level]


def checks() -> Iterator[tuple[Check, Callable[..., object]]]:
    """Each check, with the test function that makes it."""
    for path in sorted(suites_folder().glob("*/test_*.py")):
        module = import_module(f"{PACKAGE}.{path.parent.name}.{path.stem}")
        for test in vars(module).values():
            yield from ((check, test) for check in checks_of(test))


def entries(suites: Sequence[Path] = ()) -> list[Entry]:
    """With those of the team's own `suites`."""
    found: dict[str, Entry] = {}
    own = teams.checks_in(teams.paths_of(suites))
    for check in [*(check for check, _ in checks()), *own]:
        entry = found.setdefault(check.case.id, Entry(check.case, []))
        entry.levels.append(check.level)
        entry.levels.sort(reverse=True)
    return list(found.values())


def cases(suites: Sequence[Path] = ()) -> dict[str, Case]:
    return {entry.case.id: entry.case for entry in entries(suites)}
