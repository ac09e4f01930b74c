"""`report.html`: one page that needs no network."""

from collections import Counter

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from podproof.cluster.timeline import swimlanes
from podproof.verdict.conclusion import verdict_of
from podproof.verdict.results import Outcome, Report


def render(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    counts = Counter(case.outcome for case in report.cases)
    return environment.get_template("report.html").render(
        report=report,
        verdict=verdict_of(report),
        counts={outcome: counts[outcome] for outcome in Outcome if counts[outcome]},
        suites=sorted({case.suite for case in report.cases}),
        lanes_style=Markup(swimlanes.STYLE),
        draw=lambda pod: Markup(swimlanes.draw(pod)),  # ElementTree has escaped its text.
    )
