"""Setting up and running campaigns."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evalcore.cli import changes as mid_round
from evalcore.cli import oversight
from evalcore.cli.changes import EVALUATORS_HELP, SettingsFile, named_people, say_who_is_known
from evalcore.cli.shared import AsCsv, AsJson, Db, open_project, say, show
from evalcore.errors import InvalidInput, listing
from evalcore.numbers import counted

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
    dataset: Annotated[list[str] | None, typer.Option(help="Repeat for several.")] = None,
    evaluators: Annotated[str | None, typer.Option(help=EVALUATORS_HELP)] = None,
    preset: Annotated[str | None, typer.Option(help="See `evalcore presets`.")] = None,
    like: Annotated[
        str | None,
        typer.Option(help="An earlier campaign. Takes its segments, settings and people, and plans what changed."),
    ] = None,
    model: Annotated[
        list[str] | None, typer.Option(help="Repeat for several. By default all; with --like, those that are new.")
    ] = None,
    baseline: Annotated[str | None, typer.Option(help="The model that the others are compared with.")] = None,
    level: Annotated[str | None, typer.Option(help="bronze, silver or gold, where the preset has it.")] = None,
    goal: Annotated[str | None, typer.Option(help="rank all models, find the best, or decide the gate.")] = None,
    budget: Annotated[int | None, typer.Option(help="The most judgments to spend, over all models.")] = None,
    budget_hours: Annotated[float | None, typer.Option(help="The most hours of work to spend.")] = None,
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
    _require_a_design(like, preset, chosen, has_data_and_people=bool(dataset and evaluators))
    if model and not like:
        changes["models"] = list(dict.fromkeys([*filter(None, [baseline]), *model]))
    stated = {"baseline": baseline or None, "goal": goal, "budget": budget, "budget_hours": budget_hours}
    changes |= {key: value for key, value in stated.items() if value is not None}
    team = None if evaluators is None else named_people(evaluators)
    if level:
        changes["level"] = level.lower()
    with open_project(db) as project:
        if evaluators:
            say_who_is_known(project, evaluators)

        def start(changes: dict[str, Any]) -> "Plan":
            if like:
                again = (like, model, baseline, team, changes, dataset)
                return project.plan_next_round(*again) if dry_run else project.create_next_round(name, *again)
            design = (dataset or [], chosen or "", team or 0, changes)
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
    _describe(plan)
    show(plan.shares, as_json, as_csv)
    if not dry_run:
        from evalcore.protocols.settings import CODES

        if like and (codes := [f"{key} = {plan.settings[key]}" for key in CODES if plan.settings[key]]):
            say(f"This round has codes of its own: {', '.join(codes)}.")
        say("Launched. `evalcore campaign links` prints each evaluator's link.")


def _require_a_design(like: str | None, preset: str | None, chosen: str | None, *, has_data_and_people: bool) -> None:
    if like and preset:
        raise InvalidInput("--like takes the earlier campaign's preset, so leave out --preset.")
    if not like and not has_data_and_people:
        raise InvalidInput("Give --dataset and --evaluators, or take them from an earlier campaign with --like.")
    if not like and not chosen:
        raise InvalidInput("Choose a preset with --preset. `evalcore presets` lists them.")


def _describe(plan: "Plan") -> None:
    for sentence in (*plan.blanks, *(f"Left out: {reason}" for reason in plan.left_out)):
        say(sentence)
    if baseline := plan.settings["baseline"]:
        say(f"Comparing {listing(model for model in plan.models if model != baseline)} with the baseline, {baseline}.")
    counts = ((plan.segments, "segment"), (len(plan.models), "model"), (plan.judgments, "judgment"))
    say(", ".join(counted(*count) for count in counts) + ".")
    for sentence in (*plan.savings, plan.effort.forecast):
        say(sentence)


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
