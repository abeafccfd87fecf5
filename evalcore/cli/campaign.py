"""Setting up and running campaigns."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evalcore.cli import oversight
from evalcore.cli.shared import AsCsv, AsJson, Db, open_project, say, show
from evalcore.errors import InvalidInput, listing

if TYPE_CHECKING:
    from evalcore.api.project import Project
    from evalcore.campaigns.design.plans import Plan

app = typer.Typer()
campaign = typer.Typer(help="Set up and run a round.", no_args_is_help=True)
app.add_typer(campaign, name="campaign")
campaign.add_typer(oversight.app)

Evaluators = Annotated[str, typer.Option(help="How many, or their names with commas or semicolons between.")]
SettingsFile = Annotated[Path | None, typer.Option("--settings", help="A TOML file of settings.")]


def _people(evaluators: str) -> int | list[str]:
    if evaluators.strip().removeprefix("-").isdecimal():
        return int(evaluators)
    from evalcore.people.names import split_names

    return split_names(evaluators)


def _say_who_is_known(project: "Project", evaluators: str) -> None:
    if isinstance(names := _people(evaluators), list):
        found = project.who_are(names)
        if known := list(found["name"][found["known"]]):
            say(f"Known already, and so keeping their link: {listing(known)}. Give anybody else another name.")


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
        _say_who_is_known(project, evaluators)

        def start(changes: dict[str, Any]) -> "Plan":
            design = (dataset, chosen, _people(evaluators), changes)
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


@campaign.command("settings")
def show_or_change(name: str, settings: SettingsFile = None, db: Db = None) -> None:
    """Print the settings as TOML; with --settings, change them first and rescore."""
    from evalcore.campaigns.design import settings_file

    with open_project(db) as project:
        if settings:
            project.update_settings(name, settings_file.read(settings.read_bytes())[1])
        sys.stdout.write(project.settings_toml(name))


@campaign.command()
def state(
    name: str, state: Annotated[str, typer.Argument(help="open, paused, closed or archived")], db: Db = None
) -> None:
    """Open, pause, close or archive a campaign."""
    with open_project(db) as project:
        project.set_state(name, state)


@campaign.command()
def add(
    name: str,
    evaluators: Evaluators = "",
    language: Annotated[str | None, typer.Option(help="The new evaluators' only language.")] = None,
    model: Annotated[list[str] | None, typer.Option(help="A model to judge too.")] = None,
    dataset: Annotated[str | None, typer.Option(help="A dataset to take more segments from.")] = None,
    segments: Annotated[int | None, typer.Option(help="How many of them; all if unset.")] = None,
    db: Db = None,
) -> None:
    """Add evaluators, models or segments to a running campaign."""
    if sum(map(bool, (evaluators, model, dataset))) != 1:
        raise InvalidInput("Give one of --evaluators, --model and --dataset.")
    with open_project(db) as project:
        if evaluators:
            _say_who_is_known(project, evaluators)
            project.add_evaluators(name, _people(evaluators), language)
        if model:
            project.add_models(name, model)
        if dataset:
            say(f"Added {project.add_segments(name, dataset, segments):,} segments.")


@campaign.command()
def reassign(name: str, evaluator: Annotated[str | None, typer.Argument()] = None, db: Db = None) -> None:
    """Deal an evaluator's unfinished work to the others; with no name, whatever lacks an evaluator."""
    with open_project(db) as project:
        if evaluator:
            project.reassign(name, evaluator)
        else:
            project.deal_missing(name)
        if waiting := project.progress(name)["unassigned"].sum():
            say(f"{waiting:,} judgments have no evaluator yet. Add one with `evalcore campaign add`.")


@campaign.command()
def admit(name: str, candidates: list[str], db: Db = None) -> None:
    """Let candidates into the campaign after the qualification test."""
    with open_project(db) as project:
        project.admit(name, candidates)
