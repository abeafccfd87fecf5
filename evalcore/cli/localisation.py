"""The scorecard, and adjudication."""

from pathlib import Path
from typing import Annotated, Any

import typer

from evalcore.cli.report import Campaigns, Discards, Originals, Where, filters
from evalcore.cli.shared import AsCsv, AsJson, Db, To, open_project, save, say, show
from evalcore.errors import InvalidInput

app = typer.Typer()
adjudication = typer.Typer(help="Decide errors and scores in the evaluators' place.", no_args_is_help=True)
app.add_typer(adjudication, name="adjudication")

Model = Annotated[str | None, typer.Option(help="Whose output, where the segment has several.")]
Dataset = Annotated[str | None, typer.Option(help="Where several datasets have a segment of this name.")]
Numbers = Annotated[list[int] | None, typer.Option(metavar="NUMBER", help="As `show` lists it. May be repeated.")]
_FIELDS = "type, severity, text, start, correction, score or reason"
_EXIT_CODES = {"pass": 0, "fail": 3, "undecided": 4}


@app.command()
def scorecard(
    campaigns: Campaigns,
    by: Annotated[list[str] | None, typer.Option(help="Score each model's documents, datasets or the like.")] = None,
    pass_mark: Annotated[float | None, typer.Option(help="Try this one in place of the campaign's.")] = None,
    errors: Annotated[bool, typer.Option("--errors", help="Print the errors by type and severity.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Exit with 3 for a fail, and 4 if undecided.")] = False,
    where: Where = None, discards: Discards = False, originals: Originals = False,
    as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None,
) -> None:  # fmt: skip
    """An MQM round's errors, penalty points and score, and whether it passes. An .xlsx file also lists every error."""
    asked = campaigns, by or "model", filters(where)
    options: dict[str, Any] = {"discards": discards, "originals": originals, "pass_mark": pass_mark}
    with open_project(db) as project:
        card = project.scorecard(*asked, **options)
        for remark in filter(None, [card.verdict, *card.notes, card.method]):
            say(remark)
        if to and to.suffix.lower() == ".xlsx":
            save(to, project.scorecard_file(*asked, **options).data)
        else:
            show(card.errors if errors else card.table, as_json, as_csv, to)
    if check:
        raise typer.Exit(_EXIT_CODES[card.outcome])


@adjudication.command()
def queue(
    name: str,
    kind: Annotated[str, typer.Option("--show", help="disagreements, errors, all or adjudicated.")] = "disagreements",
    most: Annotated[int, typer.Option(help="How many outputs to list.")] = 200,
    as_json: AsJson = False, as_csv: AsCsv = False, db: Db = None,
) -> None:  # fmt: skip
    """List the outputs that could be adjudicated, the most pressing first."""
    with open_project(db) as project:
        table = project.adjudication_queue(name, kind, most=most)  # type: ignore[arg-type]
    if table.attrs["outputs"] > len(table):
        say(f"These are the first {len(table):,} of {table.attrs['outputs']:,}.")
    show(table.drop(columns="item"), as_json, as_csv)


@adjudication.command("show")
def show_case(
    name: str, segment: str, model: Model = None, dataset: Dataset = None,
    as_json: AsJson = False, as_csv: AsCsv = False, db: Db = None,
) -> None:  # fmt: skip
    """Number the errors and scores that evaluators gave one output."""
    with open_project(db) as project:
        case = project.adjudication_case(name, segment, model, dataset)
    say(f"Source: {case.source or '(none)'}\nOutput: {case.output or '(empty)'}\nVersion: {case.version}")
    decided = {decision.get("number"): decision["action"] for decision in case.decisions}
    table = case.points.assign(decision=case.points["number"].map(decided))
    show(table if as_json or as_csv else table.replace("", None).dropna(axis=1, how="all"), as_json, as_csv)


@adjudication.command()
def decide(
    name: str, segment: str, model: Model = None, dataset: Dataset = None,
    accept: Numbers = None, reject: Numbers = None,
    change: Annotated[
        list[str] | None, typer.Option(metavar="NUMBER.FIELD=VALUE", help=f"Such as 2.severity=Minor: {_FIELDS}.")
    ] = None,
    add: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=VALUE", help="One error that nobody marked, a field at a time.")
    ] = None,
    decisions: Annotated[Path | None, typer.Option(help="A JSON list of decisions, as the Python API takes.")] = None,
    reason: Annotated[str, typer.Option(help="Why, wherever a decision has no reason of its own.")] = "",
    version: Annotated[str | None, typer.Option(help="From `show`. Refuses if an answer has come since.")] = None,
    db: Db = None,
) -> None:  # fmt: skip
    """Adjudicate one output. What you do not name is accepted, unless the evaluators disagree on it."""
    chosen: list[dict[str, Any]] = [{"action": "accept", "number": number} for number in accept or ()]
    chosen += [{"action": "reject", "number": number} for number in reject or ()]
    changes: dict[str, dict[str, Any]] = {}
    for key, values in filters(change).items():
        number, _, field = key.partition(".")
        if not number.isdecimal() or not field:
            raise InvalidInput(f"Write '{key}' as a number, a dot and a field, as in --change 2.severity=Minor.")
        changes.setdefault(number, {"action": "change", "number": number})[field] = values[-1]
    added = filters(add)
    if any(len(values) > 1 for values in added.values()):
        raise InvalidInput("--add describes one error. To add several, write them in a file for --decisions.")
    chosen += [*changes.values(), *[{"action": "add"} | {key: value for key, (value,) in added.items()}] * bool(added)]
    with open_project(db) as project:
        chosen += _read(decisions) if decisions else []
        scores = project.adjudicate(name, segment, chosen, model, dataset, reason=reason, version=version)
    counts = ", ".join(f"{measure} {round(score, 2):g}" for measure, score in scores.items())
    say("The adjudication is saved." + f" This output now counts as {counts}." * bool(counts))


def _read(path: Path) -> list[dict[str, Any]]:
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(list[dict[str, Any]]).validate_json(path.read_text(encoding="utf-8-sig"))
    except (ValidationError, UnicodeDecodeError):
        example = '[{"action": "reject", "number": 1, "reason": "Why"}]'
        raise InvalidInput(f"{path} must be JSON in UTF-8, and hold a list of decisions such as {example}.") from None


@adjudication.command()
def undo(name: str, segment: str, model: Model = None, dataset: Dataset = None, db: Db = None) -> None:
    """Delete an output's adjudication, so that the evaluators' own answers count again."""
    with open_project(db) as project:
        project.undo_adjudication(name, segment, model, dataset)
    say("The adjudication is deleted, and the evaluators' own answers count again.")


@adjudication.command("list")
def list_decisions(name: str, as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None) -> None:
    """List every decision, with what the evaluator gave and the reason."""
    with open_project(db) as project:
        show(project.adjudications(name), as_json, as_csv, to)
