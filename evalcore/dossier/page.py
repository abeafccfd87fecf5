"""Puts the sections together."""

from collections.abc import Callable, Iterator
from pathlib import Path

from evalcore.dossier import automatic, checks, methods, results
from evalcore.dossier.blocks import Block
from evalcore.protocols.base import Measure
from evalcore.reports.scope import Names, Scope, resolve
from evalcore.store.database import Store
from evalcore.store.operation import Progress, quietly
from evalcore.store.session import now

# A section that yields nothing is left out.
_SECTIONS: dict[str, Callable[[Store, Scope, Measure], Iterator[Block]]] = {
    "Ranking": results.ranked,
    "Flagged evaluators": checks.flags,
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


def html_report(store: Store, campaign: Names, measure: str | None = None, *, progress: Progress = quietly) -> str:
    """A campaign's results, checks and methods as one HTML page, with no script and no outside file."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    scope, sections = resolve(store, campaign), {}
    for done, (title, write) in enumerate(_SECTIONS.items()):
        progress(done / len(_SECTIONS), f"Writing the report: {title}")
        if found := list(write(store, scope, scope.measure(measure))):
            sections[title] = found
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return templates.get_template("report.html").render(
        title=", ".join(scope.names),
        protocol=scope.protocol.label,
        written=f"{now():%Y-%m-%d %H:%M} UTC",
        unfinished=any(each.state in ("open", "paused") for each in scope.campaigns),
        sections=sections,
    )
