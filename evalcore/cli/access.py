"""API tokens, and the record of who changed what."""

from typing import Annotated

import typer

from evalcore.cli.shared import AsCsv, AsJson, Db, open_project, say, show

app = typer.Typer()
token = typer.Typer(help="Make and revoke the API tokens that --server needs.", no_args_is_help=True)
app.add_typer(token, name="token")


@token.command()
def create(
    name: Annotated[str, typer.Argument(help="What will use it. Activity shows this name.")],
    role: Annotated[str, typer.Option(help="A viewer reads results; a manager does everything.")] = "viewer",
    campaign: Annotated[list[str] | None, typer.Option(help="Limit a viewer to this campaign. Repeat it.")] = None,
    days: Annotated[int, typer.Option(help="How long it works; 0 for until it is revoked.")] = 365,
    db: Db = None,
) -> None:
    """Make an API token and print it."""
    with open_project(db, existing=True) as project:
        print(project.create_token(name, role, campaign, days or None))
    lasting = f"for {days:,} days" if days else "until it is revoked"
    say(f"This {role}'s token works {lasting}, and will not be shown again. Set EVALCORE_TOKEN to it.")


@token.command("list")
def list_tokens(as_json: AsJson = False, as_csv: AsCsv = False, db: Db = None) -> None:
    """List the tokens that work."""
    with open_project(db) as project:
        show(project.tokens(), as_json, as_csv)


@token.command()
def revoke(name: str, db: Db = None) -> None:
    """Stop a token at once."""
    with open_project(db, existing=True) as project:
        project.revoke_token(name)
    say(f"The token '{name}' no longer works.")


@app.command()
def activity(
    most: Annotated[int, typer.Option(min=1, help="How many entries to show.")] = 100,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    db: Db = None,
) -> None:
    """List who changed what, newest first. Times are UTC."""
    with open_project(db) as project:
        show(project.audit_log(most), as_json, as_csv)
