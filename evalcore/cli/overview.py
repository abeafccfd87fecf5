"""Where the open rounds stand, and one round on one page."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalcore.cli.shared import AsCsv, AsJson, Db, To, open_project, save, say, show

if TYPE_CHECKING:
    from evalcore.campaigns.monitoring.overview import Round

app = typer.Typer()


@app.command()
def overview(
    campaign: Annotated[str | None, typer.Argument(help="Only this campaign, even if it is closed.")] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    to: To = None,
    db: Db = None,
) -> None:
    """Show each open round's progress, hours, cost and verdict, and what needs attention."""
    from evalcore.campaigns.monitoring.overview import as_table
    from evalcore.formats.printing import printable

    with open_project(db) as project:
        rounds = project.overview(campaign)
    if as_json or as_csv or to:
        show(as_table(rounds), as_json, as_csv, to)
    elif rounds:
        print("\n\n".join("\n  ".join(map(printable, _lines(one))) for one in rounds))
    else:
        say("No round is open. `evalcore campaign list` lists the others.")


def _lines(one: "Round") -> Iterator[str]:
    from evalcore.campaigns.monitoring.deadlines import spoken
    from evalcore.campaigns.monitoring.effort import money
    from evalcore.numbers import duration

    effort = one.effort
    yield f"{one.campaign} ({one.state})"
    due = f" The deadline is {spoken(one.deadline)}." if one.deadline else ""
    yield f"Judgments: {one.done:,} of {one.total:,} done.{due}"
    if not one.imported:
        left = f", and {duration(effort.hours_left)} to come. {effort.pace.sentence}" if effort.hours_left else "."
        yield f"Time: {duration(effort.hours_spent)} so far{left}"
    if effort.cost_spent is not None:
        left = f", and {money(effort.cost_left)} to come" if effort.cost_left else ""
        yield f"Cost: {money(effort.cost_spent)} so far{left}. {effort.caveat}".strip()
    yield one.verdict.text
    yield from (f"* {concern.sentence}" for concern in one.concerns)


@app.command()
def summary(
    campaign: str,
    to: Annotated[Path, typer.Option("--to", help="The HTML file to write.")],
    cost: Annotated[bool, typer.Option("--cost", help="Include the cost, which can give away people's pay.")] = False,
    db: Db = None,
) -> None:
    """Write a round's verdict and scores as one self-contained page, to send or print."""
    with open_project(db) as project:
        save(to, project.summary(campaign, cost=cost).encode())
