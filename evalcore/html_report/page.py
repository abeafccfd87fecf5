"""Puts the sections together."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from evalcore.errors import listing
from evalcore.html_report import automatic, checks, methods, results
from evalcore.html_report.blocks import Block
from evalcore.html_report.subject import Subject
from evalcore.reports.query import Names, Query, Where
from evalcore.reports.scope import resolve
from evalcore.store.database import Store
from evalcore.store.operation import Progress, quietly
from evalcore.store.session import now

# A section that yields nothing is left out.
_SECTIONS: dict[str, Callable[[Subject], Iterator[Block]]] = {
    "Release": results.release,
    "Ranking": results.ranked,
    "Scorecard": results.scorecard,
    "Quality checks": checks.flags,
    "Head to head": results.pairs,
    "Every measure": results.measures,
    "By dataset": results.datasets,
    "Errors": results.errors,
    "Further findings": results.own_findings,
    "Does the ranking hold?": results.robust,
    "Agreement between evaluators": checks.agreeing,
    "Exclusions": checks.excluded,
    "Automatic metrics": automatic.section,
    "Methods": methods.section,
}


def html_report(
    store: Store, campaign: Names, measure: str | None = None, where: Where = None,
    *, discards: bool = False, originals: bool = False, lowercase: bool = False, reference_models: Sequence[str] = (),
    progress: Progress = quietly,
) -> str:  # fmt: skip
    """A campaign's results, checks and methods as one HTML page, with no script and no outside file."""
    query, sections = Query.of(campaign, measure, where, discards=discards, originals=originals), {}
    scope = resolve(store, query)
    subject = Subject(store, query, scope, scope.measure(measure), lowercase, reference_models)
    for done, (title, write) in enumerate(_SECTIONS.items()):
        progress(done / len(_SECTIONS), f"Writing the report: {title}")
        if found := list(write(subject)):
            sections[title] = found
    return render(subject, "report", sections)


def render(subject: Subject, kind: str, sections: dict[str, list[Block]]) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    query, scope = subject.query, subject.scope
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return templates.get_template("report.html").render(
        kind=kind,
        title=", ".join(scope.names),
        protocol=scope.protocol.label,
        written=f"{now():%Y-%m-%d %H:%M} UTC",
        unfinished=any(each.state in ("open", "paused") for each in scope.campaigns),
        narrowing=[
            f"{key.replace('_', ' ').replace('!', ' other than')}: {listing(values)}" for key, values in query.where
        ]
        + ["excluded judgments put back"] * query.discards
        + ["the answers before adjudication"] * scope.originals,
        sections=sections,
    )
