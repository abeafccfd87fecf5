"""The people who evaluate, across campaigns."""

from typing import Annotated

import typer

from evalcore.cli.shared import AsCsv, AsJson, Db, open_project, say, show
from evalcore.errors import InvalidInput, NotFound

app = typer.Typer()
people = typer.Typer(help="The people who evaluate, across campaigns.", no_args_is_help=True)
app.add_typer(people, name="people")

Person = Annotated[str, typer.Argument(help="Their name; for namesakes, as `people list` writes it: 'Anna #12'.")]
Languages = Annotated[
    list[str] | None, typer.Option("--language", help="A language that they may judge. Repeat for several.")
]
Email = Annotated[str | None, typer.Option(help="Their address, for your records. An empty one removes it.")]
PayRate = Annotated[float | None, typer.Option(help="Their pay for one hour. 0 removes it.")]


@people.command("list")
def list_people(as_json: AsJson = False, as_csv: AsCsv = False, db: Db = None) -> None:
    """List everyone who evaluates."""
    with open_project(db) as project:
        show(project.people().drop(columns="name"), as_json, as_csv)


@people.command()
def history(person: Person, as_json: AsJson = False, as_csv: AsCsv = False, db: Db = None) -> None:
    """Show a person's work, pay and quality in each of their campaigns."""
    with open_project(db) as project:
        show(project.person_history(person), as_json, as_csv)


@people.command()
def add(name: str, language: Languages = None, email: Email = None, pay_rate: PayRate = None, db: Db = None) -> None:
    """Add someone before they have work, and print their link."""
    with open_project(db) as project:
        print(project.add_person(name, language or (), email, pay_rate))


@people.command()
def change(
    person: Person,
    name: Annotated[str | None, typer.Option(help="Their new name, in all their campaigns.")] = None,
    language: Languages = None,
    any_language: Annotated[bool, typer.Option("--any-language", help="Lift the limit on their languages.")] = False,
    email: Email = None,
    pay_rate: PayRate = None,
    db: Db = None,
) -> None:
    """Change a person's name, languages, email address or pay rate."""
    if language and any_language:
        raise InvalidInput("Choose one of --language and --any-language.")
    languages = [] if any_language else language
    if all(given is None for given in (name, languages, email, pay_rate)):
        raise InvalidInput("Say what to change: --name, --language, --any-language, --email or --pay-rate.")
    with open_project(db) as project:
        project.update_person(person, name=name, languages=languages, email=email, pay_rate=pay_rate)


@people.command()
def link(
    person: Person,
    new: Annotated[bool, typer.Option("--new", help="Replace the link, and sign them out everywhere.")] = False,
    db: Db = None,
) -> None:
    """Print the one link that opens whatever is waiting for a person."""
    with open_project(db) as project:
        address = project.reissue_person_link(person) if new else project.person_link(person)
    if address is None:
        raise NotFound(f"{person} has no working link. Add --new to make one.")
    print(address)


@people.command()
def stand_down(person: Person, db: Db = None) -> None:
    """Sign a person out, and give their unfinished work in every campaign to others."""
    with open_project(db) as project:
        project.stand_down(person)
    say("Stood down. `evalcore campaign progress` shows any work that nobody else could take.")


@people.command()
def bring_back(person: Person, db: Db = None) -> None:
    """Undo stand-down. Their link works again."""
    with open_project(db) as project:
        project.bring_back(person)


@people.command()
def merge(entries: list[str], into: Annotated[str, typer.Option(help="Whose name is kept.")], db: Db = None) -> None:
    """Say that these entries are the same person as another."""
    with open_project(db) as project:
        project.merge_people(entries, into)


@people.command()
def separate(
    campaign: str, evaluator: str, name: Annotated[str, typer.Option(help="Their own name.")], db: Db = None
) -> None:
    """Say that a campaign's evaluator is not the known person of that name."""
    with open_project(db) as project:
        project.separate_person(campaign, evaluator, name)
    say("Separated. A link that both have had no longer works; `evalcore people link` prints each one's own.")


@people.command()
def erase(
    person: Person, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False, db: Db = None
) -> None:
    """Remove a person's name, details and link from every campaign. Their judgments stay."""
    if not yes:
        typer.confirm(f"Erase {person} from every campaign? This cannot be undone.", abort=True, err=True)
    with open_project(db) as project:
        say(f"Erased. Their judgments are now by {project.erase_person(person)}.")
