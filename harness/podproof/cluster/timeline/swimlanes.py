"""Draws a pod's timeline as SVG: a lane for its phase, each container and each condition."""

import math
from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement, tostring

from podproof.cluster.timeline.moments import Moment
from podproof.cluster.timeline.record import ContainerRecord, PodRecord

STYLE = """
.lanes { --ink: #1f2328; --faint: #d1d9e0; --run: #2f6fdd; --stop: #d08700; --on: #2c974b;
  --bad: #cf222e; --off: #818b98; font: 12px system-ui, sans-serif; }
@media (prefers-color-scheme: dark) { .lanes { --ink: #e6edf3; --faint: #3d444d; --bad: #f85149; } }
.lanes text { fill: var(--ink); }
.lanes .grid { stroke: var(--faint); }
.lanes .deleted { stroke: var(--ink); stroke-dasharray: 2 3; }
.lanes .deadline { stroke: var(--bad); stroke-dasharray: 6 3; }
.lanes .running, .lanes .Running { fill: var(--run); }
.lanes .stopping { fill: var(--stop); }
.lanes .true, .lanes .Succeeded { fill: var(--on); }
.lanes .Failed, .lanes text.bad { fill: var(--bad); }
.lanes .Pending, .lanes .Unknown, .lanes .waiting { fill: var(--off); }
.lanes text.inside { fill: #fff; font-size: 11px; }
"""

_WIDTH, _LEFT, _RIGHT, _TOP, _LANE, _BAR = 900, 200, 70, 36, 22, 15
_LETTER = 6.5


def draw(pod: PodRecord) -> str:
    """Without `STYLE`, which a page with many pods holds once."""
    canvas = _Canvas(pod)
    canvas.lane("phase")
    phases = [moment for moment in pod.timeline if moment.name.startswith("phase=")]
    for moment, until in _spans(phases, canvas.end):
        phase = moment.name.removeprefix("phase=")
        canvas.bar(moment.seconds, until, phase, phase)
    for container in pod.containers:
        _draw_container(canvas, pod, container)
    for kind in pod.conditions:
        canvas.lane(kind)
        flips = [moment for moment in pod.timeline if moment.name.startswith(f"{kind}=")]
        for moment, until in _spans(flips, canvas.end):
            if moment.name.endswith("=True"):
                canvas.bar(moment.seconds, until, "true", "True")
    if any(moment.name.endswith(" SIGTERM") for moment in pod.timeline):
        canvas.key("stopping", "after SIGTERM")
    for moment in pod.timeline:
        if moment.name == "deleted":
            canvas.rule(moment.seconds, "deleted", "deleted", row=0)
            if pod.grace:
                canvas.rule(
                    moment.seconds + pod.grace, "deadline", f"{pod.grace} s grace ends", row=1
                )
    return tostring(canvas.svg, encoding="unicode")


def _draw_container(canvas: "_Canvas", pod: PodRecord, container: ContainerRecord) -> None:
    canvas.lane(container.name + ("" if container.role == "regular" else f" ({container.role})"))
    own = [
        moment
        for moment in pod.timeline
        if moment.name.startswith(f"{container.name} ") and not moment.name.endswith("ready")
    ]
    for moment, until in _spans([m for m in own if not m.from_event], canvas.end):
        what = moment.name.partition(" ")[2]
        if what == "started":
            canvas.bar(moment.seconds, until, "running", "running")
        elif what == "SIGTERM":
            canvas.bar(moment.seconds, until, "stopping", "SIGTERM")
        elif what == "exited":
            code = moment.detail.partition(" ")[0]
            canvas.note(moment.seconds, until, f"exit {code}", "" if code == "0" else "bad")
        elif what not in ("ContainerCreating", "PodInitializing"):
            canvas.bar(moment.seconds, until, "waiting", what)
    if told := [moment for moment in own if moment.from_event]:
        canvas.lane("hooks and probes")
        for moment, until in _spans(told, canvas.end):
            what = moment.name.partition(" ")[2]
            canvas.mark(moment.seconds, what, "Failed" if what.endswith("failed") else "waiting")
            canvas.note(moment.seconds, until, what, "bad" if what.endswith("failed") else "")


def _spans(moments: list[Moment], end: float) -> Iterator[tuple[Moment, float]]:
    yield from ((moment, following.seconds) for moment, following in pairwise(moments))
    yield from ((moment, end) for moment in moments[-1:])


class _Canvas:
    def __init__(self, pod: PodRecord) -> None:
        self.end = max([pod.seconds, 1.0, *(moment.seconds for moment in pod.timeline)])
        told_of = {moment.name.partition(" ")[0] for moment in pod.timeline if moment.from_event}
        lanes = 1 + len(pod.containers) + len(told_of) + len(pod.conditions)
        self._bottom = _TOP + _LANE * lanes
        self._y = _TOP - _LANE
        box = f"0 0 {_WIDTH} {self._bottom + 20}"
        label = f"Timeline of pod {pod.name}"
        self.svg = Element(
            "svg", {"class": "lanes", "viewBox": box, "aria-label": label}, role="img"
        )
        step = _round_step(self.end / 8)
        for tick in range(int(self.end / step) + 1):
            x = self._x(tick * step)
            self._add("line", "grid", x1=x, x2=x, y1=_TOP - 3, y2=self._bottom)
            self._text(x, self._bottom + 14, f"{tick * step:g} s", anchor="middle")

    def lane(self, title: str) -> None:
        self._y += _LANE
        self._text(_LEFT - 10, self._y + 12, title if len(title) < 30 else f"…{title[-28:]}", "end")

    def bar(self, since: float, until: float, style: str, label: str) -> None:
        x = self._x(since)
        width = max(3, self._x(until) - x)
        rect = self._add("rect", style, x=x, y=self._y, width=width, height=_BAR, rx=2)
        SubElement(rect, "title").text = f"{label}: {since:.1f} s to {until:.1f} s"
        if width > _LETTER * len(label) + 6:
            self._text(x + 4, self._y + 11.5, label, style="inside")
        elif until == self.end:
            self._text(x + width + 4, self._y + 12, label)

    def mark(self, seconds: float, label: str, style: str) -> None:
        dot = self._add("circle", style, cx=self._x(seconds), cy=self._y + _BAR / 2, r=4)
        SubElement(dot, "title").text = f"{label}: {seconds:.1f} s"

    def key(self, style: str, label: str) -> None:
        self._add("rect", style, x=_LEFT - 20, y=14, width=10, height=10, rx=2)
        self._text(_LEFT - 24, 23, label, "end")

    def note(self, since: float, until: float, label: str, style: str) -> None:
        x, width = self._x(since), _LETTER * len(label) + 6
        if until == self.end and x + width > _WIDTH:
            self._text(x - 6, self._y + 12, label, "end", style)
        elif until == self.end or self._x(until) - x > width:
            self._text(x + 6, self._y + 12, label, style=style)

    def rule(self, seconds: float, style: str, label: str, row: int) -> None:
        """A deadline beyond the right edge gets only its label there."""
        y = 12 + 14 * row
        if seconds > self.end:
            self._text(_WIDTH - 2, y, f"{label} at {seconds:.0f} s →", "end")
            return
        x = self._x(seconds)
        self._add("line", style, x1=x, x2=x, y1=y - 8, y2=self._bottom)
        self._text(x - 4, y, label, "end")

    def _x(self, seconds: float) -> float:
        return _LEFT + (_WIDTH - _LEFT - _RIGHT) * seconds / self.end

    def _text(self, x: float, y: float, text: str, anchor: str = "", style: str = "") -> None:
        element = self._add("text", style, x=x, y=y)
        element.text = text
        if anchor:
            element.set("text-anchor", anchor)

    def _add(self, tag: str, style: str, **numbers: float) -> Element:
        attributes = {name: f"{round(value, 1):g}" for name, value in numbers.items()}
        return SubElement(self.svg, tag, attributes | ({"class": style} if style else {}))


def _round_step(rough: float) -> float:
    power = 10.0 ** math.floor(math.log10(rough))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
