"""What a written test calls."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace

import msgspec

from podproof.backends.fake import FakeCluster
from podproof.backends.real.preflight import release
from podproof.cases import unsupported
from podproof.cluster import Cluster
from podproof.errors import Inconclusive
from podproof.explore.evidence import side_by_side
from podproof.explore.facts import KINDS
from podproof.explore.judging import DIFFERS, by_the_rules, differences_in, why_void
from podproof.explore.playing import Stage
from podproof.explore.rules import RULES
from podproof.explore.scenario import FORMAT, Scenario


def replay(cluster: Cluster, scenario: Mapping[str, object], check: str) -> None:
    """Play a scenario that `podproof explore` wrote, and assert one rule or kind of likeness.

    It fails for a known bug too. If the pod's surroundings spoil the play, it raises another error.
    """
    __tracebackhide__ = True
    if scenario.get("format") != FORMAT:
        raise ValueError(f"this scenario has format {scenario.get('format')}; upgrade podproof")
    if check not in (known := [*RULES, *(DIFFERS + kind for kind in KINDS)]):
        raise ValueError(f"there is no check {check!r}; choose from {', '.join(known)}")
    parsed = msgspec.convert({k: v for k, v in scenario.items() if k != "format"}, Scenario)
    with closing(Stage(cluster)) as stage:
        server = release.read_version(stage.driver.http)
        if not isinstance(cluster, FakeCluster):  # The fake has no metrics.
            server = replace(server, gates=release.read_gates(stage.driver.http))
        for feature in sorted(parsed.needs):
            if why := server.why_unsupported(feature):
                unsupported(why)
        recording = stage.play(parsed)
    if why := why_void(recording):
        raise Inconclusive(why)
    suspicions = by_the_rules(recording).suspicions if check in RULES else differences_in(recording)
    if found := [suspicion.message for suspicion in suspicions or () if suspicion.id == check]:
        raise AssertionError("\n".join([*found, "", side_by_side(recording)]))
