"""Releases: the gate, what changed, and the trend."""

from typing import Annotated

import typer

from evalcore.cli.report import Measure, Originals, Where, explain, filters, working
from evalcore.cli.shared import AsCsv, AsJson, Db, To, say, show

app = typer.Typer()

Campaign = Annotated[str, typer.Argument(metavar="CAMPAIGN")]
Candidate = Annotated[str | None, typer.Option(help="The new model; else that of a round made with --like.")]
Baseline = Annotated[str | None, typer.Option(help="The model that it would replace; else that round's own.")]
_KEYS = "language, dataset, error_type, severity or an attribute"
_EXIT_CODES = {"pass": 0, "fail": 3, "undecided": 4}


@app.command()
def gate(
    campaign: Campaign, candidate: Candidate = None, baseline: Baseline = None,
    margin: Annotated[
        float | None, typer.Option(help="How much worse it may be; else the campaign's, or the measure's default.")
    ] = None,
    by: Annotated[
        list[str] | None, typer.Option(help=f"Every slice must pass: {_KEYS}. Else the campaign's gate_by.")
    ] = None,
    measure: Measure = None, where: Where = None, originals: Originals = False,
    as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None,
) -> None:  # fmt: skip
    """Whether a candidate may replace the baseline. Exits with 0 for a pass, 3 for a fail and 4 for undecided."""
    with working(db) as project:
        table = project.gate(
            campaign,
            candidate,
            baseline,
            margin=margin,
            by=by or None,
            measure=measure,
            where=filters(where),
            originals=originals,
        )
        table.attrs["notes"].insert(0, table.attrs["summary"])
        table.attrs["preface"] = explain(project, [campaign], table)  # a CI job shows the file, not the messages
    show(table, as_json, as_csv, to)
    raise typer.Exit(_EXIT_CODES[table.attrs["outcome"]])


@app.command()
def changed(
    campaign: Campaign, candidate: Candidate = None, baseline: Baseline = None,
    errors: Annotated[bool, typer.Option("--errors", help="Count new and fixed errors by type instead.")] = False,
    measure: Measure = None, where: Where = None,
    as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None,
) -> None:  # fmt: skip
    """The texts that a candidate changed, with their scores and errors, the worst loss first."""
    with working(db) as project:
        listed = project.changed_errors if errors else project.changed_segments
        table = listed(campaign, candidate, baseline, measure=measure, where=filters(where))
    show(table, as_json, as_csv, to)


@app.command()
def trend(
    dataset: Annotated[str | None, typer.Option(help="Only this dataset.")] = None,
    by: Annotated[list[str] | None, typer.Option(help=f"Any of: {_KEYS}.")] = None, measure: Measure = None,
    campaign: Annotated[list[str] | None, typer.Option(help="Only this round. May be repeated.")] = None,
    as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None,
) -> None:  # fmt: skip
    """Scores over rounds and model versions, and each version's change from the one before."""
    with working(db) as project:
        table = project.trend(dataset, by or (), measure, campaign or None)
    for note in table.attrs["notes"]:
        say(note)
    show(table, as_json, as_csv, to)
