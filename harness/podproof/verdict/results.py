"""What a command found. These records are `report.json`."""

import re
from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, TypeAlias

from podproof.cases import Bug
from podproof.cluster.timeline.record import PodRecord
from podproof.upstream_bugs import rows_at
from podproof.verdict.latency import Latency

Command: TypeAlias = Literal["run", "check", "explore", "latency", "merge"]
Obstacle: TypeAlias = Literal["", "policy", "rights", "namespace", "environment"]
"""What kept a case from being judged, unless that was the version, the backend or a flag.

`environment` is for a workload that `podproof check` cannot run on the backend.
"""


class Outcome(StrEnum):
    """In the order in which a reader needs to see them."""

    FAILED = "failed"
    ERROR = "error"
    """Something other than the rule broke, which says nothing about conformance."""
    NOT_RUN = "not_run"
    WARNING = "warning"
    """Something in an application is risky but may be intended, in a check without `--strict`."""
    FLAKY = "flaky"
    KNOWN_FAILURE = "known_failure"
    DIFFERS = "differs"
    """A rule that is merely observed did not hold, in a run without `--strict`."""
    UNSUPPORTED = "unsupported"
    PASSED = "passed"

    @property
    def words(self) -> str:
        return self.replace("_", " ")


HELD = frozenset({Outcome.PASSED, Outcome.FLAKY})
BROKE = frozenset({Outcome.FAILED, Outcome.KNOWN_FAILURE})
RAN = HELD | BROKE | {Outcome.DIFFERS, Outcome.WARNING}
RESERVED_SUITES = ("check", "explore")
"""The ids of those commands' results start with their names, so no suite may have one."""


@dataclass(frozen=True)
class NodeRecord:
    name: str
    kubelet: str = ""
    runtime: str = ""
    """Both are empty if the user may not read the node."""

    def __str__(self) -> str:
        return self.name + (f" (kubelet {self.kubelet}, {self.runtime})" if self.kubelet else "")


@dataclass(frozen=True)
class UntriedPool:
    kubelet: str
    runtime: str
    node_selector: str

    def __str__(self) -> str:
        return f"kubelet {self.kubelet} with {self.runtime} (--node-selector {self.node_selector})"


@dataclass(frozen=True)
class BugRecord:
    """A known upstream bug whose symptom a failure shows."""

    link: str
    versions: str = ""
    """The affected range that holds the release which ran. Empty if every release has the bug."""
    fixed_in: str = ""
    patch: str = ""
    """The first patch of the same minor release that fixes it, if there is one."""
    runtime: str = ""
    """The container runtime, if the bug and these versions are its own."""
    gate: str = ""

    @property
    def name(self) -> str:
        """Such as `kubernetes#100277`, or else the whole link."""
        thread = re.fullmatch(r"https://github\.com/[^/]+/([^/]+)/(?:issues|pull)/(\d+)", self.link)
        return f"{thread[1]}#{thread[2]}" if thread else self.link

    @property
    def row(self) -> Bug | None:
        """Its row in the table of known bugs, which lacks those that only a team's case names."""
        return next((row for row in rows_at(self.link) if row.gate == self.gate), None)

    @property
    def summary(self) -> str:
        return self.row.summary if self.row else ""

    def __str__(self) -> str:
        if not self.versions:
            return f"{self.link}, which every release has"
        subject = f"{self.link} if the gate {self.gate} is on" if self.gate else self.link
        return f"{subject}, {f'fixed in {self.fixed_in}' if self.fixed_in else 'with no fix known'}"


@dataclass
class Result:
    id: str
    level: str
    outcome: Outcome
    seconds: float = 0.0
    rule: str = ""
    upstream: dict[str, str | None] | None = None
    message: str = ""
    """Why it failed, broke or is unsupported. For a flaky case, its last failure."""
    known_reason: str = ""
    """From the known-failures entry that lists it, whatever its outcome."""
    events: list[str] = field(default_factory=list)
    pods: list[PodRecord] = field(default_factory=list)
    basis: str = "promised"
    source: str = ""
    """What promises the rule, or why it is merely observed."""
    nodes: list[NodeRecord] = field(default_factory=list)
    bugs: list[str] = field(default_factory=list)
    """`known_bugs` in words."""
    steps: list[str] = field(default_factory=list)
    """What was done: a failed case's last writes, or how to reproduce a finding."""
    manifest: str = ""
    on_the_fake: PodRecord | None = None
    """These two are for a finding of `podproof explore`."""
    fix: str = ""
    """For a finding of `podproof check`."""
    rerun: str = ""
    command: Command = "run"
    workload: str = ""
    """The kind and name of what `podproof check` judged."""
    obstacle: Obstacle = ""
    versions: list[str] = field(default_factory=list)
    """The releases of Kubernetes against which bugs and known failures were matched."""
    known_bugs: list[BugRecord] = field(default_factory=list)
    is_accepted_bug: bool = False
    """Whether `--fail-on-bugs` made it a known failure, and not an entry in the user's file."""
    properties: dict[str, int | float | str] = field(default_factory=dict)
    """What the case recorded with pytest's `record_property`."""
    latency: Latency | None = None

    @property
    def is_undecided(self) -> bool:
        """Whether it failed in a way that a policy may or may not explain."""
        return self.outcome is Outcome.ERROR and bool(self.obstacle)

    @property
    def suite(self) -> str:
        return self.id.partition("/")[0]

    @property
    def headline(self) -> str:
        return self.message.partition("\n")[0].removeprefix("AssertionError: ")

    @property
    def citation(self) -> str:
        basis = "Promised by" if self.basis == "promised" else "Merely observed"
        return f"{'See' if self.command == 'check' else basis}: {self.source}"

    @property
    def context(self) -> list[str]:
        """What a reader needs beside the rule and the message."""
        lines = [self.citation] if self.source else []
        lines += [f"Ran on: {', '.join(map(str, self.nodes))}"] if self.nodes else []
        lines += [f"Known upstream bug: {bug}" for bug in self.bugs]
        lines += [f"Likely fix: {self.fix}"] if self.fix else []
        return lines + ([f"Run it again: {self.rerun}"] if self.rerun else [])

    @property
    def particulars(self) -> list[str]:
        """The message below its headline, less the events and timelines that the fields have."""
        held = ("Events:",) * bool(self.events) + ("Events:\n  none",)
        held += tuple(f"Timeline of pod {pod.name}:" for pod in self.pods)
        blocks = self.message.partition("\n")[2].strip("\n").split("\n\n")
        return [block for block in blocks if block and not block.startswith(held)]

    @property
    def details(self) -> str:
        steps = "\n  ".join(["Steps:", *self.steps]) if self.steps else ""
        return "\n\n".join(filter(None, (self.rule, "\n".join(self.context), self.message, steps)))


@dataclass(frozen=True)
class Shard:
    index: int
    count: int
    selection: str
    """A digest of the cases that the shards divide among them."""


@dataclass
class Exploration:
    scenarios: int
    judged: int
    racy: int
    """Of those judged, how many only the rules could judge, since the fake's own plays vary."""
    void: dict[str, int]
    unsupported: dict[str, int]
    """Both count scenarios by the reason."""

    @property
    def lines(self) -> list[str]:
        void, unsupported = sum(self.void.values()), sum(self.unsupported.values())
        return [
            f"{self.judged} of {self.scenarios} scenarios judged, {self.racy} of them too racy to "
            f"compare with the fake; {void} void, {unsupported} unsupported",
            *(f"{count} void: {reason}" for reason, count in self.void.items()),
            *(f"{count} unsupported: {reason}" for reason, count in self.unsupported.items()),
        ]


@dataclass
class Report:
    cases: list[Result]
    backend: str = "unknown"
    versions: dict[str, str] = field(default_factory=dict)
    seed: int | None = None
    started: str = ""
    seconds: float = 0.0
    deselected: int = 0
    """How many cases a filter left out."""
    problems: list[str] = field(default_factory=list)
    """What kept the run from finishing."""
    context: str = ""
    strict: bool = False
    timeout_scale: float = 1
    node_selector: dict[str, str] = field(default_factory=dict)
    untried: list[UntriedPool] | None = field(default_factory=list)
    """None if the user may not list nodes."""
    exploration: Exploration | None = None
    shard: Shard | None = None
    mismatches: list[str] = field(default_factory=list)
    """Why merged reports do not make one whole."""
    notes: list[str] = field(default_factory=list)
    command: Command = "run"
    fail_on_bugs: str = "fixable"
    allow_unsupported: bool = False
    kind_image: str = ""
    command_line: str = ""

    @property
    def is_finished(self) -> bool:
        cut_short = (Outcome.ERROR, Outcome.NOT_RUN)
        return not (self.problems or any(case.outcome in cut_short for case in self.cases))

    @property
    def recorded(self) -> list[str]:
        """The values that cases recorded. A latency has a table of its own."""
        cases = (case for case in self.cases if not case.latency)
        return [f"{c.id}: {name} = {value}" for c in cases for name, value in c.properties.items()]

    @property
    def counted(self) -> list[Result]:
        """The results that the verdict rests on. The reference says nothing of a real cluster."""
        return [c for c in self.cases if c.level == "cluster" or self.backend == "fake"]

    @property
    def coverage(self) -> list[str]:
        """Where the cases' pods ran."""
        if self.exploration:
            nodes = sorted({str(node) for case in self.cases for node in case.nodes})
            return self.exploration.lines + [f"Ran on: {', '.join(nodes)}"] * bool(nodes)
        tried = (case for case in self.cases if case.outcome in RAN and not case.latency)
        ran = list(tried) if self.backend != "fake" else []
        pools = Counter(
            pool
            for case in ran
            for pool in {
                f"kubelet {node.kubelet} with {node.runtime}" if node.kubelet else node.name
                for node in case.nodes
                if not node.runtime.endswith("://Unknown")  # For a moment after its restart.
            }
        )
        lines = [f"{count} ran on {pool}" for pool, count in pools.most_common()]
        if sum(pool.startswith("kubelet ") for pool in pools) > 1:
            lines.append("each of those saw only some cases; pin a run to it with --node-selector")
        return lines

    @property
    def subject(self) -> str:
        parts = [f"{self.backend} backend"]
        parts += [f"Kubernetes {self.versions['server']}"] if "server" in self.versions else []
        parts += [f"context {self.context}"] if self.backend == "existing" and self.context else []
        parts += [f"nodes {key}={value}" for key, value in self.node_selector.items()]
        parts += [] if self.seed is None else [f"seed {self.seed}"]
        return ", ".join(parts)

    @property
    def fixed(self) -> list[Result]:
        """Listed as known failures, yet they passed."""
        return [c for c in self.cases if c.known_reason and c.outcome is Outcome.PASSED]

    def worst_first(self) -> list[Result]:
        return sorted(self.cases, key=lambda case: list(Outcome).index(case.outcome))

    def table(self) -> list[list[str]]:
        """Counts by suite and level, under a row of headings."""
        counts = Counter((case.suite, case.level, case.outcome) for case in self.cases)
        always = [Outcome.PASSED, Outcome.FAILED]
        seen = {case.outcome for case in self.cases} - set(always)
        columns = always + [outcome for outcome in Outcome if outcome in seen]
        return [["suite", "level", *(outcome.words for outcome in columns)]] + [
            [suite, level, *(str(counts[suite, level, outcome]) for outcome in columns)]
            for suite, level in sorted({key[:2] for key in counts})
        ]
