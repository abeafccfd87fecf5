"""Hugging Face's `translation` column, in which each cell holds one text in several languages."""

import ast
import json
from contextlib import suppress
from dataclasses import replace

from evalcore import languages
from evalcore.errors import InvalidInput, listing
from evalcore.formats import columns, dataset_table, limits, locales
from evalcore.formats.bundle import Bundle, excerpt
from evalcore.formats.coded import Column
from evalcore.formats.source import Source
from evalcore.formats.table import Cell, header_of

_COLUMN = "translation"


def _column(file: Source) -> str | None:
    return next((name for name in file.table.header if columns.key(name) == _COLUMN), None)


def recognises(file: Source) -> bool:
    name = _column(file)
    texts = _texts(next(file.table.columns[name].distinct())) if name else None
    return bool(texts and all(map(locales.standard, texts)))


def read(file: Source) -> Bundle:
    """The column becomes a source and a reference column, and the rest is read as in any table."""
    table, name = file.table, _column(file)
    if name is None:
        raise InvalidInput(f"There is no column '{_COLUMN}'. The columns are: {listing(table.header, 20)}.")
    place, cells = table.header.index(name), []
    for row in file.walk(table.only([name])):
        if (texts := _texts(row[name])) is None:
            raise InvalidInput(f"Its translation is not an object of texts by language: {excerpt(str(row[name]))}.")
        cells.append(texts)
    spoken = sorted({tag for texts in cells for tag in texts})
    source, target = _direction(file, spoken)
    header, own = table.header, list(table.columns.values())
    header[place : place + 1] = "source", "reference"
    own[place : place + 1] = (Column.of(texts.get(side) for texts in cells) for side in (source, target))
    table.columns = dict(zip(header_of(header), own, strict=True))
    bundle = dataset_table.read(file)
    bundle.format, bundle.roles = "hugging-face", {}
    if others := [tag for tag in spoken if tag not in (source, target)]:
        bundle.unread.append(f"the texts in {listing(others)}")
    return bundle


def _texts(cell: Cell) -> dict[str, Cell] | None:
    if isinstance(cell, str) and cell.lstrip().startswith("{") and len(cell) <= limits.TEXT:
        for parser in (json.loads, ast.literal_eval):  # `to_csv` writes the object as Python prints it
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                json.dumps(parsed := parser(cell.strip()), ensure_ascii=False).encode()
                cell = parsed
                break
    if not isinstance(cell, dict) or not all(isinstance(tag, str) for tag in cell):
        return None
    tags, texts = cell.get("language"), cell.get(_COLUMN)
    if not isinstance(tags, list) or not isinstance(texts, list):
        return cell
    # TranslationVariableLanguages, in which a language may have several texts.
    found: dict[str, list[Cell]] = {}
    for tag, text in zip(tags, texts, strict=False):
        found.setdefault(str(tag), []).append(text)
    return {tag: own[0] if len(own) == 1 else own for tag, own in found.items()}


def _direction(file: Source, spoken: list[str]) -> tuple[str, str]:
    given = file.reading.language or file.reading.stored_language
    if given and languages.is_pair(given):
        sides = languages.source(given), languages.target(given)
        found = [
            [tag for tag in spoken if locales.standard(tag) == s] or [t for t in spoken if locales.fits(t, s)]
            for s in sides
        ]
        if any(len(tags) != 1 for tags in found):
            raise InvalidInput(f"Its languages are {listing(spoken)}, which do not give the one pair {given}.")
        return found[0][0], found[1][0]
    tags = [locales.standard(tag) for tag in spoken]
    if len(spoken) != 2 or not all(tags):
        raise InvalidInput(f"Its languages are {listing(spoken)}. Say which pair to import (--language).")
    file.reading = replace(file.reading, language=f"{tags[0]}/{tags[1]}".replace("-", "_"))
    file.notes.append(
        f"It does not say which way the texts were translated, so {spoken[0]} was taken as the source. "
        "Give the languages to change that (--language)."
    )
    return spoken[0], spoken[1]
