"""The `campaign` commands that change a running round. Each says what it does, and `--dry-run` stops there."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalcore.cli.shared import Db, open_project, say
from evalcore.errors import InvalidInput, listing

if TYPE_CHECKING:
    from evalcore.api.project import Project

app = typer.Typer()

DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")]
EVALUATORS_HELP = "How many, or their names with commas or semicolons between."
Evaluators = Annotated[str, typer.Option(help=EVALUATORS_HELP)]
SettingsFile = Annotated[Path | None, typer.Option("--settings", help="A TOML file of settings.")]
OfDataset = Annotated[str | None, typer.Option(help="The segment's, if its name is in several.")]


def named_people(evaluators: str) -> int | list[str]:
    if evaluators.strip().removeprefix("-").isdecimal():
        return int(evaluators)
    from evalcore.people.names import split_names

    return split_names(evaluators)


def say_who_is_known(project: "Project", evaluators: str) -> None:
    if isinstance(names := named_people(evaluators), list):
        found = project.who_are(names)
        if known := list(found["name"][found["known"]]):
            say(f"Known already, and so keeping their link: {listing(known)}. Give anybody else another name.")


def _change(db: Path | None, name: str, change: str, dry_run: bool, /, **arguments: object) -> object:
    with open_project(db) as project:
        effect = project.preview_change(name, change, arguments)
        result = None if dry_run else getattr(project, change)(name, **arguments)
    say(getattr(result, "summary", effect.summary) + " This was a dry run, so nothing has changed." * dry_run)
    return result


@app.command("settings")
def show_or_change(name: str, settings: SettingsFile = None, dry_run: DryRun = False, db: Db = None) -> None:
    """Print the settings as TOML; with --settings, change them first and rescore."""
    from evalcore.campaigns.design import settings_file

    if settings:
        _change(db, name, "update_settings", dry_run, changes=settings_file.read(settings.read_bytes())[1])
    with open_project(db) as project:
        sys.stdout.write(project.settings_toml(name))


@app.command()
def state(
    name: str, state: Annotated[str, typer.Argument(help="open, paused, closed or archived")], db: Db = None
) -> None:
    """Open, pause, close or archive a campaign."""
    with open_project(db) as project:
        project.set_state(name, state)


@app.command()
def add(
    name: str,
    evaluators: Evaluators = "",
    language: Annotated[str | None, typer.Option(help="The new evaluators' only language.")] = None,
    model: Annotated[list[str] | None, typer.Option(help="A model to judge too.")] = None,
    dataset: Annotated[str | None, typer.Option(help="A dataset to take more segments from.")] = None,
    segments: Annotated[int | None, typer.Option(help="How many of them; all if unset.")] = None,
    dry_run: DryRun = False,
    db: Db = None,
) -> None:
    """Add evaluators, models or segments to a running campaign."""
    if sum(map(bool, (evaluators, model, dataset))) != 1:
        raise InvalidInput("Give one of --evaluators, --model and --dataset.")
    if (language and not evaluators) or (segments is not None and not dataset):
        raise InvalidInput("--language goes with --evaluators, and --segments with --dataset.")
    if evaluators:
        with open_project(db) as project:
            say_who_is_known(project, evaluators)
        _change(db, name, "add_evaluators", dry_run, evaluators=named_people(evaluators), language=language)
    elif model:
        _change(db, name, "add_models", dry_run, models=model)
    elif added := _change(db, name, "add_segments", dry_run, dataset=dataset, count=segments):
        say(f"Segments added: {added:,}.")


@app.command()
def remove(
    name: str,
    model: Annotated[list[str], typer.Option(help="Repeat for several.")],
    dry_run: DryRun = False,
    db: Db = None,
) -> None:
    """Remove models that nobody has judged yet."""
    _change(db, name, "remove_models", dry_run, models=model)


@app.command()
def reassign(
    name: str, evaluator: Annotated[str | None, typer.Argument()] = None, dry_run: DryRun = False, db: Db = None
) -> None:
    """Deal an evaluator's unfinished work to the others; with no name, whatever lacks an evaluator."""
    if evaluator:
        _change(db, name, "reassign", dry_run, evaluator=evaluator)
    else:
        _change(db, name, "deal_missing", dry_run)


@app.command("return")
def return_evaluator(name: str, evaluator: str, dry_run: DryRun = False, db: Db = None) -> None:
    """Bring back an evaluator whose work was reassigned, or who was turned down."""
    _change(db, name, "return_evaluator", dry_run, evaluator=evaluator)


@app.command()
def admit(name: str, candidates: list[str], dry_run: DryRun = False, db: Db = None) -> None:
    """Let candidates into the campaign after the qualification test."""
    _change(db, name, "admit", dry_run, candidates=candidates)


@app.command()
def turn_down(name: str, candidates: list[str], dry_run: DryRun = False, db: Db = None) -> None:
    """Turn candidates down after the qualification test."""
    _change(db, name, "turn_down", dry_run, candidates=candidates)


@app.command()
def exclude(
    name: str,
    reason: Annotated[str, typer.Option()],
    evaluator: str | None = None,
    segment: str | None = None,
    dataset: OfDataset = None,
    model: Annotated[str | None, typer.Option(help="Only this model's output for the segment.")] = None,
    dry_run: DryRun = False,
    db: Db = None,
) -> None:
    """Leave an evaluator, a segment or one output out of the scores, and stop its work."""
    target = {"evaluator": evaluator, "segment": segment, "dataset": dataset, "model": model}
    _change(db, name, "exclude", dry_run, reason=reason, **target)


@app.command()
def replace(
    name: str,
    segment: str,
    reason: Annotated[str, typer.Option()],
    dataset: OfDataset = None,
    dry_run: DryRun = False,
    db: Db = None,
) -> None:
    """Discard a segment for all models, and deal one from the reserve."""
    if _change(db, name, "replace_segment", dry_run, segment=segment, reason=reason, dataset=dataset) is False:
        say("Discarded, but the reserve had nothing to replace it with.")


@app.command()
def include(name: str, exclusion: int, dry_run: DryRun = False, db: Db = None) -> None:
    """Lift an exclusion, by the number that `exclusions` shows."""
    _change(db, name, "lift_exclusion", dry_run, exclusion=exclusion)


@app.command()
def undo(
    name: str, change: Annotated[int | None, typer.Argument()] = None, dry_run: DryRun = False, db: Db = None
) -> None:
    """Undo a change, by the number that `changes` shows; else the latest."""
    _change(db, name, "undo_change", dry_run, change=change)
