"""Importing and exporting."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evalcore.cli.shared import AsCsv, AsJson, Db, open_project, progress_bar, say, show
from evalcore.errors import InvalidInput

if TYPE_CHECKING:
    from evalcore.exchange.previews import Preview
    from evalcore.exchange.storing import Imported
    from evalcore.formats.source import Reading

app = typer.Typer()
importing = typer.Typer(help="Import texts, judgments or automatic metrics' scores.", no_args_is_help=True)
app.add_typer(importing, name="import")

Language = Annotated[
    str | None, typer.Option(help="The language pair, such as en-de, or one language for data-to-text.")
]
Format = Annotated[str | None, typer.Option(help="The file's format, if it is not recognised.")]
Encoding = Annotated[str | None, typer.Option(help="The file's text encoding, if it is not recognised.")]
Sheet = Annotated[str | None, typer.Option(help="The sheet of a workbook, or the file in a folder or archive.")]
Columns = Annotated[list[str] | None, typer.Option("--column", metavar="NAME=ROLE", help="Say what a column holds.")]
Models = Annotated[list[str] | None, typer.Option("--model", metavar="NAME=FILE", help="A model's outputs.")]
ModelName = Annotated[str | None, typer.Option(help="The model's name, where the file does not give it.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what is understood, and store nothing.")]
Sources = Annotated[Path | None, typer.Option("--source", help="The sources, one on each line.")]


def _pairs(given: list[str] | None, option: str, form: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for entry in given or ():
        # A file's path or a column's name may itself hold an equals sign.
        name, equals, value = entry.partition("=") if form == "NAME=FILE" else entry.rpartition("=")
        if not (name and equals and value) or name in pairs:
            raise InvalidInput(f"Write {option} {form}, with each name once. '{entry}' does not fit.")
        pairs[name] = value
    return pairs


def _columns(given: list[str] | None) -> dict[str, str]:
    return _pairs(given, "--column", "NAME=ROLE")


def _models(given: list[str] | None) -> dict[str, Path]:
    return {name: Path(path).expanduser() for name, path in _pairs(given, "--model", "NAME=FILE").items()}


def _reading(**options: Any) -> "Reading":
    from evalcore.formats.source import Reading

    return Reading(**options)


def _tell(result: "Imported | Preview") -> None:
    from evalcore.exchange.storing import Imported

    if isinstance(result, Imported):
        lines = [str(result), *result.notes]
    else:
        lines = [f"{column}: {role}" for column, role in result.roles.items()]
        lines += [] if result.problem else [result.outcome, *result.notes, "Nothing was stored."]
    for line in lines:
        say(line)
    if not isinstance(result, Imported) and result.problem:
        raise InvalidInput(result.problem)


@importing.command("dataset")
def import_dataset(
    name: Annotated[str, typer.Option(help="A new dataset, or one to add to.")],
    file: Annotated[Path | None, typer.Argument(help="A table, a corpus, or a folder or archive of WMT's.")] = None,
    language: Language = None,
    source: Sources = None,
    reference: Annotated[list[Path] | None, typer.Option(help="The references, one on each line.")] = None,
    model: Models = None,
    column: Columns = None,
    format: Format = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    model_name: ModelName = None,
    dry_run: DryRun = False,
    db: Db = None,
) -> None:
    """Import sources, references and models' outputs as a dataset."""
    files: dict[str, Any] = {"source": source, "references": reference or (), "models": _models(model)}
    options: dict[str, Any] = {"columns": _columns(column), "format": format, "encoding": encoding, "sheet": sheet}
    options |= {"language": language, "model_name": model_name}
    result: Imported | Preview
    with open_project(db) as project, progress_bar() as progress:
        if dry_run:
            result = project.preview_dataset(file, name, _reading(**options), progress=progress, **files)
        else:
            result = project.import_dataset(file, name, progress=progress, **files, **options)
    _tell(result)


@importing.command("judgments")
def import_judgments(
    file: Annotated[Path, typer.Argument(help="A table, or an export of WMT or another tool.")],
    campaign: Annotated[str, typer.Option(help="A new campaign, or an imported one to add to.")],
    preset: Annotated[str | None, typer.Option(help="How to score them. The default suits the file.")] = None,
    language: Language = None,
    dataset: Annotated[str | None, typer.Option(help="The dataset's name, if not the campaign's.")] = None,
    settings: Annotated[Path | None, typer.Option(help="A TOML file that changes the preset.")] = None,
    model_labelled: Annotated[bool, typer.Option("--model-labelled", help="A model made them, not people.")] = False,
    evaluator: Annotated[str | None, typer.Option(help="The evaluator, if the file does not say.")] = None,
    batches: Annotated[
        Path | None, typer.Option(help="The file that goes with an export, such as Appraise's batches.")
    ] = None,
    source: Sources = None,
    model: Models = None,
    column: Columns = None,
    format: Format = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    model_name: ModelName = None,
    dry_run: DryRun = False,
    db: Db = None,
) -> None:
    """Import judgments as a campaign. With --model, FILE has that model's post-edits, one on each line."""
    from evalcore.campaigns.design import settings_file

    named, changes = settings_file.read(settings.read_bytes()) if settings else (None, None)
    given: dict[str, Any] = {"preset": preset or named, "dataset": dataset, "settings": changes, "evaluator": evaluator}
    given |= {"origin": "model-labelled" if model_labelled else "imported"}
    given |= {"source": source, "models": _models(model), "batches": batches}
    options: dict[str, Any] = {"columns": _columns(column), "format": format, "encoding": encoding, "sheet": sheet}
    options |= {"language": language, "model_name": model_name}
    result: Imported | Preview
    with open_project(db) as project, progress_bar() as progress:
        if dry_run:
            result = project.preview_judgments(file, campaign, _reading(**options), progress=progress, **given)
        else:
            result = project.import_judgments(file, campaign, progress=progress, **given, **options)
    _tell(result)


@importing.command("scores")
def import_scores(
    file: Annotated[Path, typer.Argument(help="A table, a number on each line, or COMET's JSON.")],
    dataset: Annotated[str, typer.Option(help="The dataset whose outputs were scored.")],
    metric: Annotated[str | None, typer.Option(help="The metric, if the file does not say.")] = None,
    model: Annotated[str | None, typer.Option(help="The model, if the file does not say.")] = None,
    column: Columns = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    dry_run: DryRun = False,
    db: Db = None,
) -> None:
    """Import an automatic metric's score for each output, such as COMET's."""
    options: dict[str, Any] = {"columns": _columns(column), "encoding": encoding, "sheet": sheet}
    result: Imported | Preview
    with open_project(db) as project, progress_bar() as progress:
        if dry_run:
            result = project.preview_scores(file, dataset, _reading(**options), metric, model, progress=progress)
        else:
            result = project.import_scores(file, dataset, metric, model, progress=progress, **options)
    _tell(result)


@importing.command()
def undo(
    number: Annotated[int, typer.Argument(metavar="ID", help="As `evalcore imports` lists it.")],
    with_campaigns: Annotated[
        bool, typer.Option("--with-campaigns", help="Also remove campaigns planned on it that nobody has begun.")
    ] = False,
    db: Db = None,
) -> None:
    """Remove what an import added."""
    with open_project(db) as project:
        project.undo_import(number, with_campaigns=with_campaigns)
    say(f"Undid import {number}.")


@app.command()
def export(
    campaign: str,
    to: Annotated[Path, typer.Option(help="The file to write, or a folder to put it in.")],
    format: Annotated[
        str | None, typer.Option(help="csv, xlsx, jsonl, parquet, wmt-mqm, gourmet-da or gourmet-gf; else by --to.")
    ] = None,
    pseudonyms: Annotated[bool, typer.Option("--pseudonyms", help="Replace the evaluators' names.")] = False,
    counted_only: Annotated[bool, typer.Option("--counted-only", help="Leave out practice and controls.")] = False,
    originals: Annotated[bool, typer.Option("--originals", help="Leave out adjudication.")] = False,
    db: Db = None,
) -> None:
    """Write a campaign's judgments to a file."""
    from evalcore.store.files import refuse_database

    refuse_database(to)
    with open_project(db) as project, progress_bar() as progress:
        chosen = {"pseudonyms": pseudonyms, "counted_only": counted_only, "originals": originals}
        written = project.export_to(campaign, to, format, **chosen, overwrite=True, progress=progress)
    say(f"Wrote {written}.")


@app.command()
def imports(as_json: AsJson = False, as_csv: AsCsv = False, db: Db = None) -> None:
    """List the imports, newest first."""
    with open_project(db) as project:
        show(project.imports(), as_json, as_csv)


@app.command()
def datasets(as_json: AsJson = False, as_csv: AsCsv = False, db: Db = None) -> None:
    """List the datasets."""
    with open_project(db) as project:
        show(project.datasets(), as_json, as_csv)
