"""Automatic metrics, and the HTML report."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from evalcore.cli.report import Discards, Originals, Where, filters
from evalcore.cli.shared import AsCsv, AsJson, Db, To, open_project, progress_bar, save, say, show
from evalcore.errors import InvalidInput

app = typer.Typer()

Campaign = Annotated[str, typer.Argument(help="The campaign with whose human scores the metrics are compared.")]
Metrics = Annotated[
    list[str] | None,
    typer.Option("--metric", help="bleu, chrf, ter or an imported metric. The default is all, less TER on much text."),
]
Lowercase = Annotated[bool, typer.Option("--lowercase", help="Ignore case in BLEU and chrF. TER always ignores it.")]
References = Annotated[
    list[str] | None, typer.Option("--reference-model", help="Use this model's outputs as the references.")
]


@app.command()
def metrics(
    dataset: str,
    metric: Metrics = None,
    lowercase: Lowercase = False,
    reference_model: References = None,
    model: Annotated[list[str] | None, typer.Option(help="Only this model.")] = None,
    document: Annotated[list[str] | None, typer.Option(help="Only this document.")] = None,
    campaign: Annotated[str | None, typer.Option(help="Only the outputs that this campaign judges.")] = None,
    tests: Annotated[bool, typer.Option("--tests", help="Test every two models against each other.")] = False,
    baseline: Annotated[str | None, typer.Option(help="Test every model against this one.")] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    to: To = None,
    db: Db = None,
) -> None:
    """Score each model with BLEU, chrF and TER, with 95% intervals and sacreBLEU's signatures."""
    from evalcore.metrics.scores import TOKENISED

    where = {key: values for key, values in (("model", model), ("document", document)) if values}
    testing = tests or baseline is not None
    with open_project(db) as project, progress_bar() as progress:
        run = partial(project.metric_tests, baseline=baseline) if testing else project.metric_scores
        table = run(
            dataset,
            metric,
            lowercase=lowercase,
            where=where,
            campaign=campaign,
            reference_models=reference_model or (),
            progress=progress,
        )
    for note in table.attrs["notes"]:
        say(note)
    if not testing:  # these are worth a column only where they tell the models apart, or warn
        same = ["segments"] * (table["segments"].nunique() == 1) + ["note"] * (TOKENISED not in set(table["note"]))
        table = table.drop(columns=same)
    show(table, as_json, as_csv, to)


@app.command()
def metric_table(
    dataset: Annotated[list[str], typer.Argument(help="One dataset or several.")],
    metric: Annotated[str, typer.Option(help="bleu, chrf, ter or an imported metric.")] = "bleu",
    lowercase: Lowercase = False,
    reference_model: References = None,
    campaign: Annotated[str | None, typer.Option(help="Only the outputs that this campaign judges.")] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    to: To = None,
    db: Db = None,
) -> None:
    """Print one metric with a row for each model and a column for each dataset."""
    with open_project(db) as project, progress_bar() as progress:
        table = project.metric_table(
            dataset,
            metric,
            lowercase=lowercase,
            campaign=campaign,
            reference_models=reference_model or (),
            progress=progress,
        )
    for note in [*table.attrs["notes"], *(f"{name}: {own}" for name, own in table.attrs["signatures"].items())]:
        say(note)
    show(table, as_json, as_csv, to)


@app.command()
def correlate(
    campaign: Campaign,
    measure: Annotated[list[str] | None, typer.Option(help="A human measure. The default is the main one.")] = None,
    metric: Metrics = None,
    where: Where = None,
    lowercase: Lowercase = False,
    reference_model: References = None,
    points: Annotated[bool, typer.Option("--points", help="Print the pairs of scores instead.")] = False,
    side_by_side: Annotated[
        bool, typer.Option("--side-by-side", help="Print each model's scores from every metric and campaign.")
    ] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    to: To = None,
    db: Db = None,
) -> None:
    """Measure how well automatic metrics agree with a campaign's judgments, at system and segment level."""
    if side_by_side and (points or where or len(measure or ()) > 1):
        raise InvalidInput("--side-by-side takes one --measure, and neither --points nor --where.")
    with open_project(db) as project, progress_bar() as progress:
        if side_by_side:
            run = partial(project.side_by_side, campaign, measure[0] if measure else None)
        else:
            compare = project.metric_points if points else project.metric_correlations
            run = partial(compare, campaign, measure, where=filters(where))
        table = run(metric, lowercase=lowercase, reference_models=reference_model or (), progress=progress)
    for note in table.attrs.get("notes", []):
        say(note)
    show(table, as_json, as_csv, to)


@app.command()
def metric_direction(metric: str, better: Literal["higher", "lower"], db: Db = None) -> None:
    """Say whether higher or lower scores of an imported metric are better."""
    with open_project(db) as project:
        project.set_metric_direction(metric, higher_is_better=better == "higher")
    say(f"From now on, {better} scores of {metric} are better.")


@app.command()
def html_report(
    campaign: Annotated[list[str], typer.Argument(help="A campaign, or several that are scored alike.")],
    to: Annotated[Path, typer.Option("--to", help="The HTML file to write.")],
    measure: Annotated[str | None, typer.Option(help="What to rank by. The default is the main measure.")] = None,
    where: Where = None,
    discards: Discards = False,
    originals: Originals = False,
    lowercase: Lowercase = False,
    reference_model: References = None,
    db: Db = None,
) -> None:
    """Write results, charts, agreement, exclusions and methods as one self-contained HTML file."""
    with open_project(db) as project, progress_bar() as progress:
        page = project.html_report(
            campaign,
            measure,
            filters(where),
            discards=discards,
            originals=originals,
            lowercase=lowercase,
            reference_models=reference_model or (),
            progress=progress,
        )
    save(to, page.encode())
