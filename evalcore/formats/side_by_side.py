"""Tables with several outputs in a row, each with its rating or its model's name, as crowd platforms write."""

import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from evalcore.errors import listing
from evalcore.formats import column_contents as contents
from evalcore.formats import columns, limits
from evalcore.formats.coded import Column
from evalcore.formats.source import Source
from evalcore.formats.table import Table, header_of

Families = dict[str, dict[str, str]]  # a column's name by its stem and label: `score` and `2` for score2
_NUMBERED = re.compile(r"(?P<stem>.*[^\W\d_])(?:[\W_]*(?P<number>\d{1,2})|[\W_]+(?P<letter>[A-Ha-h]))")
_WORDS = "score|rating|adequacy|fluency|quality|output|translation|mt"
_LABELLED = (
    re.compile(rf"(?P<label>.+?)[\W_]+(?P<stem>{_WORDS})\)?", re.IGNORECASE),
    re.compile(rf"(?P<stem>{_WORDS})[\W_]+(?P<label>.+?)\)?", re.IGNORECASE),
)


def unfold(file: Source, *, rated: bool) -> dict[str, str]:
    """Gives each output a row of its own, where they stand side by side with their models' names or their ratings.

    Returns the roles that are then settled: those that the user chose, and those of the model and the output.
    """
    table, chosen = file.table, dict(file.reading.columns)
    for families in (_numbered(table.header), _labelled(table.header)):
        given = {stem: _given(names, chosen) for stem, names in families.items()}
        model = next((stem for stem in families if _names_models(table, families, stem, given[stem])), None)
        output = _output(table, {stem: names for stem, names in families.items() if stem != model}, given)
        is_rated = rated and any(contents.is_values(_cells(table, names)) for names in families.values())
        if lead := model or (output if is_rated and columns.usual_role(output or "") != "reference" else None):
            labels = [label for label in families[lead] if not _is_left_out(label, families, lead, given, chosen)]
            families = {stem: names for stem, names in families.items() if names.keys() == families[lead].keys()}
            gone = {columns.key(name) for names in families.values() for name in names.values()}
            roles = {name: role for name, role in chosen.items() if columns.key(name) not in gone}
            settled = {model or "": "model", output or "": "output"}
            names = _stack(file, families, labels, None if model else families[lead])
            found = {names[stem]: role for stem in families if (role := given[stem] or settled.get(stem))}
            return {name: role for name, role in found.items() if role not in roles.values()} | roles
    return chosen


def _numbered(header: list[str]) -> Families:
    families: Families = defaultdict(dict)
    for name in header:
        if parts := _NUMBERED.fullmatch(name):
            families[parts["stem"]][(parts["number"] or parts["letter"]).upper()] = name
    return {stem: names for stem, names in families.items() if len(names) > 1}


def _labelled(header: list[str]) -> Families:
    """As in `DeepL, DeepL score, Google, Google score`."""
    families: Families = defaultdict(dict)
    for name in header:
        if parts := next(filter(None, (pattern.fullmatch(name) for pattern in _LABELLED)), None):
            families[parts["stem"].lower()][parts["label"]] = name
    labels = {columns.key(label): label for names in families.values() for label in names}
    if "output" not in families:
        families["output"] = {labels[columns.key(name)]: name for name in header if columns.key(name) in labels}
    return {stem: names for stem, names in families.items() if len(names) > 1}


def _cells(table: Table, names: Mapping[str, str]) -> list[object]:
    return [cell for name in names.values() for cell in contents.sample(table, name)]


def _role(name: str, chosen: Mapping[str, str]) -> str | None:
    return next((role for column, role in chosen.items() if columns.key(column) == columns.key(name)), None)


def _given(names: Mapping[str, str], chosen: Mapping[str, str]) -> str | None:
    """The role that the user gave to any column of a family."""
    roles = [role for name in names.values() if (role := _role(name, chosen))]
    all_ignored = columns.IGNORE if len(roles) == len(names) else None
    return next((role for role in roles if role != columns.IGNORE), all_ignored)


def _names_models(table: Table, families: Families, stem: str, given: str | None) -> bool:
    """Columns such as sys1 and sys2 may hold the models' names, or their outputs."""
    siblings = [names for other, names in families.items() if other != stem and names.keys() == families[stem].keys()]
    if given or not siblings or columns.usual_role(stem) != "model":
        return given == "model" and bool(siblings)
    cells = _cells(table, families[stem])
    is_beside_texts = any(contents.is_sentences(_cells(table, names)) for names in siblings)
    return not contents.is_sentences(cells) and (is_beside_texts or contents.repeats(cells))


def _output(table: Table, families: Families, given: Mapping[str, str | None]) -> str | None:
    free = [stem for stem in families if not given[stem] and contents.is_text(_cells(table, families[stem]))]
    others = [stem for stem in free if columns.usual_role(stem) in (None, "reference")]
    texts = [stem for stem in others if contents.is_sentences(_cells(table, families[stem]))]
    texts = texts or [stem for stem in others if columns.usual_role(stem)]
    named = [stem for stem in free if columns.usual_role(stem) == "output" or columns.key(stem) in columns.VAGUE]
    chosen = [stem for stem in families if given[stem] == "output"]
    return next(iter(chosen or named or texts[: len(texts) == 1]), None)


def _is_left_out(
    label: str, families: Families, lead: str, given: Mapping[str, str | None], chosen: Mapping[str, str]
) -> bool:
    needed = (stem for stem in families if stem == lead or given[stem] not in (None, columns.IGNORE))
    return any(_role(families[stem].get(label, ""), chosen) == columns.IGNORE for stem in needed)


def _stack(
    file: Source, families: Families, labels: list[str], named_after: Mapping[str, str] | None
) -> dict[str, str]:
    """Rebuilds the table, and returns each stem's column. Without a column of models, each is named after its own."""
    table = file.table
    stacked = {name for names in families.values() for name in names.values()}
    shared = [name for name in table.header if name not in stacked]
    names = {stem: stem if stem not in shared else f"{stem} (of each output)" for stem in families}
    limits.check(len(table) * len(labels) * (len(shared) + len(names)), limits.CELLS, "cells")
    own = [Column.interleaved([table.columns[family[label]] for label in labels]) for family in families.values()]
    is_filled = np.any([column.where(bool) for column in own], axis=0)
    if named_after:
        models = (label if len(label) > 2 else named_after[label] for label in labels)
        own.append(Column.interleaved([Column.constant(model, len(table)) for model in models]))
    rows = table.only(shared).take(np.arange(len(table)).repeat(len(labels))[is_filled])
    header = header_of([*shared, *names.values(), *["model"] * bool(named_after)])
    cells = [*rows.columns.values(), *(column.take(is_filled) for column in own)]
    table.columns, table.numbers = dict(zip(header, cells, strict=True)), rows.numbers
    groups = [listing(family[label] for family in families.values()) for label in labels]
    file.notes.append(f"Each row holds several outputs, which were read one by one: {'; '.join(groups)}.")
    return names
