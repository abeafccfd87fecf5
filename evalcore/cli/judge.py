"""The model judge and its audit."""

import json
import sys
from typing import Annotated, Any

import typer

from evalcore.cli.shared import AsCsv, AsJson, Db, To, open_project, progress_bar, say, show
from evalcore.errors import InvalidInput

app = typer.Typer()


@app.command()
def judge(
    campaign: Annotated[str, typer.Argument(help="A rating, MQM, ESA or pairwise campaign.")],
    endpoint: Annotated[str, typer.Option(metavar="URL", help="An OpenAI-compatible address, usually ending in /v1.")],
    model: Annotated[str, typer.Option(metavar="NAME", help="The judge, as the endpoint names it.")],
    limit: Annotated[int | None, typer.Option(help="Send at most this many new outputs, or pairs.")] = None,
    input_price: Annotated[float | None, typer.Option(help="For a million input tokens.")] = None,
    output_price: Annotated[float | None, typer.Option(help="For a million output tokens.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the cost and the prompt, and send nothing.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first. Only a terminal is asked.")] = False,
    retry: Annotated[bool, typer.Option("--retry", help="Ask again where the reply could not be used.")] = False,
    parallel: Annotated[int, typer.Option(help="Requests at a time.")] = 4,
    per_minute: Annotated[int | None, typer.Option(help="Requests a minute, at most.")] = None,
    option: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="A field of each request, like max_tokens=500.")
    ] = None,
    db: Db = None,
) -> None:
    """Have a language model judge a campaign's outputs. The key is OPENAI_API_KEY. Run it again to resume."""
    from evalcore.judges.endpoints import about_key, checked

    options = dict(map(_option, option or ()))
    with open_project(db, existing=True) as project:
        asked = campaign, endpoint, model, limit
        cost = project.judge_cost(*asked, retry=retry, input_price=input_price, output_price=output_price)
        say(str(cost))
        if cost.requests:
            hint = " For the cost in money, give --input-price and --output-price." * (cost.price is None)
            say(about_key(checked(endpoint), own=True) + hint)
        if dry_run:
            say(f"\n{cost.prompt}\n\n{cost.example}")
            return
        if cost.requests and not yes and sys.stdin.isatty():
            typer.confirm("Send them?", abort=True, err=True)
        with progress_bar() as progress:
            judged = project.judge(
                *asked, retry=retry, parallel=parallel, per_minute=per_minute, options=options, progress=progress
            )
    say(str(judged))
    if judged.unusable:
        say("`evalcore judge-problems` lists the replies that could not be used, and --retry asks for them again.")


def _option(typed: str) -> tuple[str, Any]:
    name, equals, value = typed.partition("=")
    if not (name and equals):
        raise InvalidInput("Write an option as KEY=VALUE, like max_tokens=500.")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


@app.command()
def judge_problems(campaign: str, as_json: AsJson = False, as_csv: AsCsv = False, to: To = None, db: Db = None) -> None:
    """List the items that a model judge left without a label, with its replies."""
    with open_project(db, existing=True) as project:
        show(project.judge_problems(campaign), as_json, as_csv, to)


@app.command()
def judge_audit(
    campaign: Annotated[str, typer.Argument(help="The campaign that people judged.")],
    judge: Annotated[
        str | None, typer.Option(help="A model, a campaign of its labels or an imported metric; else the latest.")
    ] = None,
    measure: Annotated[str | None, typer.Option(help="A human measure; else the campaign's main one.")] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    to: To = None,
    db: Db = None,
) -> None:
    """Say whether a model judge can be trusted on a campaign: its agreement with people, its bias and its worth."""
    from evalcore.judges.audit import tables

    with open_project(db, existing=True) as project:
        audit = project.audit_judge(campaign, judge, measure)
    others = [f"{name}: {reasons}" for name, reasons in audit.reasons.items() if reasons[1:] not in audit.verdict]
    for sentence in (f"{audit.judge}: {audit.verdict}", *others, *audit.notes):
        say(sentence)
    if as_json or as_csv or to:
        show(audit.table, as_json, as_csv, to)
        return
    agreement = [tables.agreement(audit.table, by_type=by_type) for by_type in (False, True)]
    for table in (*agreement, tables.listed(audit.table, "worth"), tables.listed(audit.table, "bias")):
        if len(table):
            print()
            show(table)
