"""Results."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from evalcore.cli.shared import AsCsv, AsJson, Db, To, open_project, progress_bar, say, show
from evalcore.errors import InvalidInput, NotFound, listing

if TYPE_CHECKING:
    import pandas as pd

    from evalcore.api.project import Project

app = typer.Typer()

Campaigns = Annotated[list[str], typer.Argument(metavar="CAMPAIGN...", help="One, or several that are scored alike.")]
Measure = Annotated[str | None, typer.Option(help="Such as mqm, adequacy_z or success; else the campaign's first.")]
Measures = Annotated[list[str] | None, typer.Option(help="Such as mqm, adequacy_z or success. May be repeated.")]
Where = Annotated[
    list[str] | None, typer.Option(metavar="KEY=VALUE", help="A filter; KEY!=VALUE leaves out. May be repeated.")
]
Discards = Annotated[bool, typer.Option("--with-discards", help="Put excluded judgments back.")]
Originals = Annotated[bool, typer.Option("--originals", help="Count the evaluators' own answers, before adjudication.")]
Adjusted = Annotated[
    bool, typer.Option("--adjusted", help="Take each evaluator's harshness out, even where it is not needed.")
]
_COLUMNS = "model, dataset, language, evaluator, error_type, severity, campaign, document, segment, or an attribute"
Columns = Annotated[list[str] | None, typer.Option(help=f"With commas, any of: {_COLUMNS}.")]


def _pairs(
    typed: Iterable[str] | None, split: Callable[[str, str], tuple[str, str, str]] = str.partition
) -> list[tuple[str, str]]:
    pairs = [split(text, "=") for text in typed or ()]
    if wrong := ["".join(parts) for parts in pairs if not parts[1]]:
        raise InvalidInput(f"Write '{wrong[0]}' as a name, an equals sign and a value.")
    return [(key, value) for key, _, value in pairs]


def filters(typed: Iterable[str] | None) -> dict[str, list[str]]:
    """A key that is given twice matches either value."""
    where: dict[str, list[str]] = {}
    for key, value in _pairs(typed):
        where.setdefault(key, []).append(value)
    return where


@contextmanager
def working(db: Db) -> Iterator["Project"]:
    with open_project(db) as project, progress_bar() as progress:
        progress(0, "Working it out")
        yield project


def explain(project: "Project", campaigns: list[str], table: "pd.DataFrame") -> list[str]:
    """Say what the reader of a table must know, and return it."""
    remarks = list(filter(None, [table.attrs.get("verdict"), *table.attrs["notes"], table.attrs.get("method")]))
    remarks += [summary.sentence for summary in map(project.quality_summary, campaigns) if summary.state == "warning"]
    for remark in remarks:
        say(remark)
    return remarks


@app.command()
def report(
    campaigns: Campaigns, by: Columns = None, measure: Measures = None, where: Where = None, discards: Discards = False,
    originals: Originals = False,
    as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None,
) -> None:  # fmt: skip
    """Scores with 95% confidence intervals, by model or by the columns that you name."""
    with working(db) as project:
        table = project.report(
            campaigns, by or "model", measure, filters(where), discards=discards, originals=originals
        )
        others = [other.name for other in project.protocol(campaigns[0]).measures()[1:]]
        if others and not measure:
            say(f"Also available with --measure: {listing(others)}.")
        explain(project, campaigns, table)
    show(table, as_json, as_csv, to)


@app.command()
def crosstab(
    campaigns: Campaigns, rows: Columns = None,
    across: Annotated[str, typer.Option(help="One such column, or measure.")] = "dataset", measure: Measures = None,
    where: Where = None, discards: Discards = False,
    originals: Originals = False,
    as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None,
) -> None:  # fmt: skip
    """Scores as a paper prints them, such as model by dataset with averages."""
    with working(db) as project:
        table = project.crosstab(
            campaigns, rows or "model", across, measure, filters(where), discards=discards, originals=originals
        )
        explain(project, campaigns, table)
    show(table, as_json, as_csv, to)


@app.command()
def ranking(
    campaigns: Campaigns, measure: Measure = None, where: Where = None, discards: Discards = False,
    originals: Originals = False,
    adjusted: Adjusted = False,
    as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None,
) -> None:  # fmt: skip
    """The models in order, and what the data supports."""
    with working(db) as project:
        table = project.ranking(
            campaigns, measure, filters(where), discards=discards, originals=originals, adjusted=adjusted
        )
        explain(project, campaigns, table)
    show(table, as_json, as_csv, to)


@app.command()
def head_to_head(
    campaigns: Campaigns, measure: Measure = None, where: Where = None, discards: Discards = False,
    originals: Originals = False,
    adjusted: Adjusted = False,
    as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None,
) -> None:  # fmt: skip
    """Every pair's difference, interval and p-values, on common segments."""
    with working(db) as project:
        table = project.head_to_head(
            campaigns, measure, filters(where), discards=discards, originals=originals, adjusted=adjusted
        )
        explain(project, campaigns, table)
    show(table, as_json, as_csv, to)


@app.command()
def drivers(
    campaigns: Campaigns, model: Annotated[str, typer.Option()], other: Annotated[str, typer.Option()],
    most: Annotated[int, typer.Option(min=1, help="Segments for each model.")] = 10, measure: Measure = None,
    where: Where = None, discards: Discards = False,
    originals: Originals = False,
    as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None,
) -> None:  # fmt: skip
    """The segments that drive the difference between two models."""
    with working(db) as project:
        table = project.drivers(
            campaigns, model, other, measure, filters(where), discards=discards, originals=originals, most=most
        )
    show(table, as_json, as_csv, to)


@app.command()
def stopping(
    campaigns: Campaigns, margin: Annotated[float, typer.Option(help="The largest gap that does not matter.")] = 0,
    measure: Measure = None, where: Where = None, discards: Discards = False,
    originals: Originals = False, adjusted: Adjusted = False,
    as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None,
) -> None:  # fmt: skip
    """Which pairs are settled, and how much more work the others need."""
    with working(db) as project:
        table = project.stopping(
            campaigns, measure, filters(where), discards=discards, originals=originals, adjusted=adjusted, margin=margin
        )
        explain(project, campaigns, table)
    show(table, as_json, as_csv, to)


@app.command()
def detectable(
    segments: Annotated[int, typer.Option(help="Segments on which every model will be judged.")],
    judgments: Annotated[int, typer.Option(help="Of each output.")] = 1,
    pilot: Annotated[str | None, typer.Option(help="A similar campaign, to take the spread from.")] = None,
    measure: Measure = None,
    as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None,
) -> None:  # fmt: skip
    """The difference that a planned size can detect."""
    with working(db) as project:
        table = project.detectable_difference(segments, judgments, pilot, measure)
        say(table.pop("sentence").iloc[0])
    show(table, as_json, as_csv, to)


@app.command()
def robustness(
    campaigns: Campaigns,
    weight: Annotated[list[str] | None, typer.Option(metavar="SEVERITY=NUMBER", help="Also try this weight.")] = None,
    measure: Measure = None, where: Where = None, discards: Discards = False,
    originals: Originals = False,
    as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None,
) -> None:  # fmt: skip
    """The order without each evaluator or dataset, and under other severity weights."""
    try:
        weights = {name: float(value) for name, value in _pairs(weight)}
    except ValueError:
        raise InvalidInput("A weight is a number, as in --weight Major=10.") from None
    with working(db) as project:
        table = project.robustness(
            campaigns, measure, filters(where), discards=discards, originals=originals, weights=weights
        )
    show(table, as_json, as_csv, to)


@app.command()
def findings(
    campaigns: Campaigns, name: Annotated[str | None, typer.Option(help="Only this table.")] = None,
    where: Where = None, discards: Discards = False,
    as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None,
) -> None:  # fmt: skip
    """A protocol's own results, such as Bradley-Terry strengths, gap counts or time saved."""
    with working(db) as project:
        found = {one.name: one for one in project.findings(campaigns, filters(where), discards=discards)}
    if name and name not in found:
        raise NotFound(f"There is no finding '{name}' here. Choose from: {listing(found)}.")
    if not found:
        raise NotFound("This campaign has no results beyond those of `evalcore report`.")
    if not name and len(found) > 1 and (as_json or as_csv or to):
        raise InvalidInput(f"Choose one table with --name: {listing(found)}.")
    for finding in [found[name]] if name else found.values():
        say(f"{finding.title} ({finding.name}). {finding.explanation}")
        show(finding.table, as_json, as_csv, to)


@app.command()
def judgments(
    campaigns: Campaigns, where: Where = None,
    search: Annotated[str, typer.Option(help="Words in a text or an answer.")] = "",
    order: Annotated[str, typer.Option(help="segment, worst or best.")] = "segment", measure: Measure = None,
    page: int = 1, page_size: Annotated[int, typer.Option(help="Outputs on a page.")] = 20,
    originals: Originals = False,
    as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None,
) -> None:  # fmt: skip
    """The judgments behind a figure, a page at a time."""
    with working(db) as project:
        table = project.judgments(
            campaigns,
            filters(where),
            search,
            order=order,
            measure=measure,
            page=page,
            page_size=page_size,
            originals=originals,
        )
    say(f"Page {page}, of {table.attrs['outputs']:,} outputs in all.")
    show(table, as_json, as_csv, to)


@app.command()
def attribute(
    name: Annotated[str | None, typer.Argument(help="Such as parameters.")] = None,
    values: Annotated[list[str] | None, typer.Argument(metavar="[MODEL=NUMBER]...", help="Such as t5=220M.")] = None,
    campaign: Annotated[list[str] | None, typer.Option(help="Show this campaign's scores beside it.")] = None,
    measure: Measure = None, where: Where = None,
    as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None,
) -> None:  # fmt: skip
    """Set or list a number that describes each model. `MODEL=` removes one."""
    with working(db) as project:
        if name and values:
            project.set_model_attribute(name, dict(_pairs(values, str.rpartition)))
        if campaign:
            table = project.score_against(campaign, name or "", measure, filters(where))
        else:
            table = project.model_attributes()
            table = table[table["attribute"] == name] if name else table
    show(table, as_json, as_csv, to)
