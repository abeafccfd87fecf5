"""Spending less: replaying policies, and where an adaptive round stands."""

from typing import Annotated

import typer

from evalcore.cli.report import Measure, Where, filters
from evalcore.cli.shared import AsCsv, AsJson, Db, To, open_project, progress_bar, say, show

app = typer.Typer()


@app.command()
def replay(
    campaign: str,
    budget: Annotated[int, typer.Option(help="Judgments in each trial, over all models.")],
    trials: Annotated[int, typer.Option(help="Each meets the segments in another random order.")] = 200,
    policy: Annotated[
        list[str] | None, typer.Option(help="even, rank (Pearmut's rule) or adaptive, the default. May be repeated.")
    ] = None,
    metrics: Annotated[bool, typer.Option(help="Let the adaptive policy use the stored metrics.")] = True,
    summary: Annotated[bool, typer.Option("--summary", help="Compare all three policies, in a row each.")] = False,
    seed: int = 1, measure: Measure = None, where: Where = None,
    as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None,
) -> None:  # fmt: skip
    """What a budget would have bought: the model that a policy picks in each trial on a finished round."""
    with open_project(db) as project, progress_bar() as progress:
        if summary:
            table = project.replay_summary(
                campaign, budget, trials, measure, filters(where), use_metrics=metrics, seed=seed, progress=progress
            )
        else:
            table = project.replay(
                campaign, budget, trials, policy or "adaptive", measure, filters(where),
                use_metrics=metrics, seed=seed, progress=progress,
            )  # fmt: skip
    show(table, as_json, as_csv, to)
    for remark in (table.attrs["verdict"], *table.attrs["notes"]):
        say(remark)


@app.command()
def spending(campaign: str, as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None) -> None:
    """Whether an adaptive round's goal is settled, where its judgments went, and what that saved."""
    with open_project(db) as project:
        table = project.spending(campaign)
    show(table, as_json, as_csv, to)
    for remark in (table.attrs["verdict"], *table.attrs["notes"]):
        say(remark)
