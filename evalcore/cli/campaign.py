"""Setting up and running campaigns."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evalcore.cli import changes as mid_round
from evalcore.cli import oversight
from evalcore.cli.changes import Evaluators, SettingsFile, named_people, say_who_is_known
from evalcore.cli.shared import AsCsv, AsJson, Db, open_project, say, show
from evalcore.errors import InvalidInput

if TYPE_CHECKING:
    from evalcore.campaigns.design.plans import Plan

app = typer.Typer()
campaign = typer.Typer(help="Set up and run a round.", no_args_is_help=True)
app.add_typer(campaign, name="campaign")
campaign.add_typer(mid_round.app)
campaign.add_typer(oversight.app)


@app.command()
def presets(as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """List the presets."""
    import pandas as pd

    from evalcore import protocols

    rows = [(name, protocols.from_preset(name).settings.summary) for name in protocols.preset_names()]
    show(pd.DataFrame(rows, columns=["preset", "summary"]), as_json, as_csv)


@campaign.command()
def create(
    name: str,
    dataset: Annotated[list[str], typer.Option(help="Repeat for several.")],
    evaluators: Evaluators,
    preset: Annotated[str | None, typer.Option(help="See `evalcore presets`.")] = None,
    level: Annotated[str | None, typer.Option(help="bronze, silver or gold, where the preset has it.")] = None,
    settings: SettingsFile = None,
    fit: Annotated[bool, typer.Option("--fit", help="Take the nearest design, if this one does not fit.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan and create nothing.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    db: Db = None,
) -> None:
    """Plan a campaign, launch it, and show who gets how much."""
    from evalcore.campaigns.design import settings_file
    from evalcore.campaigns.design.feasibility import Unmet

    named, changes = settings_file.read(settings.read_bytes()) if settings else (None, {})
    chosen = preset or named
    if not chosen:
        raise InvalidInput("Choose a preset with --preset. `evalcore presets` lists them.")
    if level:
        changes["level"] = level.lower()
    with open_project(db) as project:
        say_who_is_known(project, evaluators)

        def start(changes: dict[str, Any]) -> "Plan":
            design = (dataset, chosen, named_people(evaluators), changes)
            return project.plan_campaign(*design) if dry_run else project.create_campaign(name, *design)

        try:
            plan = start(changes)
        except Unmet as unmet:
            if not unmet.nearest:
                raise
            offer = ", ".join(
                f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in unmet.nearest.items()
            )
            if not fit:
                raise InvalidInput(f"{unmet} The nearest design that fits has {offer}; add --fit to take it.") from None
            say(f"Changed to fit: {offer}.")
            plan = start(changes | unmet.nearest)
    for blank in plan.blanks:
        say(blank)
    for reason in plan.left_out:
        say(f"Left out: {reason}")
    say(f"{plan.segments:,} segments, {len(plan.models)} models, {plan.judgments:,} judgments.")
    show(plan.shares, as_json, as_csv)
    if not dry_run:
        say("Launched. `evalcore campaign links` prints each evaluator's link.")


@campaign.command("list")
def list_campaigns(as_json: AsJson = False, as_csv: AsCsv = False, db: Db = None) -> None:
    """List the campaigns."""
    with open_project(db) as project:
        show(project.campaigns(), as_json, as_csv)


@campaign.command()
def links(name: str, as_json: AsJson = False, as_csv: AsCsv = False, db: Db = None) -> None:
    """Print each evaluator's personal link."""
    with open_project(db) as project:
        show(project.links(name), as_json, as_csv)


@campaign.command()
def preview(
    name: str,
    key: Annotated[bool, typer.Option("--key", help="The link for making the qualification test's key.")] = False,
    db: Db = None,
) -> None:
    """Print a link for trying the screen yourself. Nothing done there counts."""
    with open_project(db) as project:
        print(project.key_link(name) if key else project.preview_link(name))
