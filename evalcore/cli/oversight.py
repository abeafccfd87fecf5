"""The `campaign` commands that watch a round and its evaluators."""

from typing import Annotated

import typer

from evalcore.cli.shared import AsCsv, AsJson, Db, To, open_project, say, show
from evalcore.errors import InvalidInput, listing

app = typer.Typer()

# Each command prints one operation's table for one campaign.
_TABLES = {
    "evaluators": ("evaluator_quality", "List each evaluator's harshness, speed, attention checks and flags."),
    "agreement": ("agreement", "Measure inter-annotator agreement: Krippendorff's alpha, and span overlap."),
    "calibration": ("calibration", "Compare each evaluator's calibration ratings with the expected scores."),
    "candidates": ("candidates", "Rank the candidates by their score in the qualification test."),
    "admissions": ("admissions", "Each consent, questionnaire and marked test, with its wording and time."),
    "disagreements": ("disagreements", "List the undecided outputs whose scores differ by more than `disagreement`."),
    "comments": ("comments", "List the evaluators' comments, and their reasons for skipping."),
    "changes": ("changes", "List the changes to the work since the launch, which `undo` can take back."),
    "exclusions": ("exclusions", "List what is left out of the scores, and why."),
    "timesheet": ("timesheet", "List each evaluator's items and active time, for payment."),
}


def _add_table(command: str, operation: str, purpose: str) -> None:
    @app.command(command, help=purpose)
    def table(name: str, as_json: AsJson = False, as_csv: AsCsv = False, db: Db = None) -> None:
        with open_project(db) as project:
            show(getattr(project, operation)(name), as_json, as_csv)


for _command, _described in _TABLES.items():
    _add_table(_command, *_described)


@app.command()
def progress(
    name: str,
    by: Annotated[str, typer.Option(help="Count by language or by evaluator.")] = "language",
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    db: Db = None,
) -> None:
    """Show how much is done, at what pace, and when it should end."""
    with open_project(db) as project:
        show(project.progress(name, by), as_json, as_csv)


@app.command()
def copy_key(name: str, source: str, db: Db = None) -> None:
    """Take the qualification test's key from another campaign's key or judgments of the same texts."""
    with open_project(db) as project:
        lacking = project.copy_key(name, source)
    if lacking:
        raise InvalidInput(f"The rest was copied, but these segments still lack a key: {listing(lacking)}.")
    say("The key is complete.")


@app.command()
def levels(as_json: AsJson = False, as_csv: AsCsv = False, db: Db = None) -> None:
    """Show the level that each language has reached, and what the next one needs."""
    with open_project(db) as project:
        show(project.levels(), as_json, as_csv)


@app.command()
def deadline(
    name: str,
    day: Annotated[str, typer.Argument(help="The last day for the work, as year-month-day; or none.")],
    db: Db = None,
) -> None:
    """Set or remove a round's deadline. It never closes the round."""
    with open_project(db) as project:
        project.set_deadline(name, None if day.lower() == "none" else day)
    say("The round has no deadline now." if day.lower() == "none" else f"The deadline is the end of {day}, in UTC.")


@app.command()
def headcount(
    name: Annotated[list[str], typer.Argument(help="One campaign or several.")],
    by: Annotated[str, typer.Option(help="An attribute of the evaluators.")] = "organisation",
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    to: To = None,
    db: Db = None,
) -> None:
    """Count the evaluators of each language by their organisation."""
    with open_project(db) as project:
        show(project.headcount(name, by), as_json, as_csv, to)


@app.command()
def describe(
    name: str,
    attribute: Annotated[str, typer.Argument(help="Such as organisation.")],
    values: Annotated[list[str], typer.Argument(help="EVALUATOR=VALUE, for each evaluator. No value removes theirs.")],
    db: Db = None,
) -> None:
    """Record evaluators' organisation, or another attribute by which to count them and break results down."""
    if bare := [pair for pair in values if "=" not in pair]:
        raise InvalidInput(f"'{bare[0]}' has no value. Write EVALUATOR=VALUE, such as Ana=BBC.")
    with open_project(db) as project:
        project.set_evaluator_attribute(name, attribute, dict(pair.split("=", 1) for pair in values))
    say("Saved.")
