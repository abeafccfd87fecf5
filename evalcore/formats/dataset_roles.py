"""What each column of a table of texts holds. A column becomes a model only on evidence that it holds outputs."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from evalcore import languages
from evalcore.errors import listing
from evalcore.formats import attributes, columns, language_names, segment_names, side_by_side
from evalcore.formats import column_contents as contents
from evalcore.formats.column_contents import Evidence
from evalcore.formats.source import Source
from evalcore.formats.table import Cell, Table

SPELLINGS = {role: names for role, names in columns.USUAL.items() if role != "evaluator"} | {
    "field": "",
    attributes.OF_SEGMENT: "",
}
SEVERAL = ("reference", "output", "field", attributes.OF_SEGMENT)
_SIDES = ("source", "reference")
_DATA = ("mr", "meaningrepresentation", "data", "record", "triples")
_TOTALS = ("Total", "TOTAL", "Totals", "Sum", "Average", "Mean")
_IN_WORDS = {
    "source": r"(original|source)( text| sentence| version)?( in)?",
    "reference": r"((human|professional|reference|gold)( reference| translation| version| standard)?|our translation"
    r"|(second|alternative|other) reference)( in| into)?",
}
_NAMES_A_MODEL = re.compile(
    r"(output|mt|nmt|smt|hyp|hypothesis|sys|system|model|engine|generated|generation|prediction|translation|baseline"
    r"|google|deepl|bing|microsoft|amazon|yandex|systran|modernmt|marian|opus|nllb|madlad|tower|(chat)?gpt|claude"
    r"|gemini|gemma|llama|mistral|qwen|deepseek)"
)
_NAMES_SOMETHING_ELSE = re.compile(
    r"(note|comment|remark|explanation|reason|prompt|instruction|context|url|link|date|title|description|keyword|tag"
    r"|label|error|span|annotation|question|score|token|domain|genre|topic|author|section|id|name|file|key)s?"
    r"|feedback|rationale|status|category|split|client|metadata|gloss|transliteration|previous|prev|next|unnamed|column"
)
# These are versions of the text, but a person's or another language's: they may be judged, or be a reference.
_NAMES_ANOTHER_VERSION = re.compile(r"pe|post|postedit\w*|edit(ed)?|correct(ed|ion)|revis(ed|ion)|back\w*|orig(inal)?")


@dataclass
class Understood:
    roles: dict[str, str]
    names: segment_names.Names
    language: str | None = None  # as the headings give it
    notes: list[str] = field(default_factory=list)


def understand(file: Source) -> Understood:
    """Gives every column a role, which is `columns.UNSURE` where the user has to say."""
    table, notes = file.table, list[str]()
    chosen = side_by_side.unfold(file, rated=False)
    misnamed = contents.misnamed(table)
    roles = columns.assign(table.header, SPELLINGS, chosen, SEVERAL, misnamed)
    is_chosen = {columns.find(table.header, name) for name in chosen}
    if _is_download(table):
        keys = segment_names.segment_keys(table, roles, segment_names.Names(table.columns["segment"], True))
        roles |= attributes.guess(table, [name for name in table.header if name not in roles], keys, is_own_export=True)
    roles |= _sides(file, roles, [name for name in misnamed if "source" in misnamed[name]], notes)
    roles |= _vague(file, roles)
    task = contents.task_input(table, roles, is_chosen)
    is_record = file.container == "json" and "source" not in roles.values() and not _is_translation(file, roles)
    if is_record and (not task or columns.key(task) in ("instruction", "question")):  # these come with further fields
        task = None
        roles |= {name: "field" for name in table.header if name not in roles}
    if "model" not in roles.values():
        roles |= _models(table, roles | ({task: columns.IGNORE} if task else {}))
    _judge_the_target(file, roles, is_chosen, notes)
    if task:
        roles[task] = "source"
        notes.append(f"Took {task} as the source, which evaluators read beside the outputs.")
    roles |= _task_output(table, roles)
    _drop_rows_without_texts(table, roles, notes)
    notes += table.tidy(roles)
    names = _name_segments(table, roles, is_chosen, notes)
    if free := [name for name in table.header if name not in roles]:
        found = attributes.guess(table, free, segment_names.segment_keys(table, roles, names))
        notes += table.tidy(found)
        roles |= found
    if any(columns.usual_role(name) == "evaluator" for name in table.header):
        notes.append("The table names evaluators. To keep their answers too, import it as judgments.")
    roles = {name: roles.get(name, columns.IGNORE) for name in table.header}
    return Understood(roles, names, _language(roles, _given(file)), notes)


def _is_download(table: Table) -> bool:
    """Whether Evalcore saved it from a dataset with outputs. Its other columns are then attributes."""
    return {"model", "output"} <= {*table.header} and [name for name in table.header[:4] if name != "document"][:3] == [
        "dataset",
        "language",
        "segment",
    ]


def _having(roles: dict[str, str], role: str) -> list[str]:
    return [name for name in roles if roles[name] == role]


def _given(file: Source) -> str:
    return file.reading.language or file.reading.stored_language or ""


def _is_translation(file: Source, roles: dict[str, str]) -> bool:
    return "source_language" in roles.values() or languages.is_pair(_given(file))


def _sides(file: Source, roles: dict[str, str], misnamed: Collection[str], notes: list[str]) -> dict[str, str]:
    """The source and references under headings such as `Original (Chinese)`, `Swahili` or `de-CH`."""
    table, found = file.table, dict[str, str]()
    unknown = (name for name in table.header if name not in roles and name not in misnamed)
    free = [name for name in unknown if contents.is_text(contents.sample(table, name))]
    for name in free:
        words = " ".join(columns.words(language_names.split_heading(name)[0]))
        side = next((side for side, phrases in _IN_WORDS.items() if re.fullmatch(phrases, words)), None)
        is_first = side not in (*roles.values(), *found.values())
        if side and (is_first or (side == "reference" and "reference" in words)):
            found[name] = side
    spoken = {name: code for name in free if name not in found and (code := _spoken(name))}
    missing = [side for side in _SIDES if side not in (*roles.values(), *found.values())]
    found |= _by_language(spoken, missing, _given(file))
    if sides := [f"{name} as the {role}" for name, role in found.items() if role in _SIDES]:
        notes.append(f"Going by the columns' names and order, took {' and '.join(sides)}.")
    return found


def _spoken(name: str) -> str | None:
    """The language of a column that is known by nothing else, such as `Swahili` or `sentence_swh_Latn`."""
    rest, code = language_names.split_heading(name)
    return code if columns.key(rest) in ("", "text", "sentence", "segment") else None


def _by_language(spoken: dict[str, str], missing: list[str], language: str) -> dict[str, str]:
    """The dataset's languages say which column is which. Without them, the source comes first."""
    wanted = {"source": languages.source(language), "reference": languages.target(language)}
    found: dict[str, str] = {}
    for side in missing if languages.is_pair(language) else ():
        alike = [n for n in spoken if n not in found and language_names.is_same(spoken[n], wanted[side])]
        exact = [name for name in alike if spoken[name] == wanted[side]]
        found |= dict.fromkeys((exact or alike)[:1], side)
    if found and len(found) == len(missing):  # any others are further languages of a multilingual table
        return {name: columns.IGNORE for name in spoken if len(spoken) > 3 or len(name) > 2} | found
    # Two letters alone may as well be a model's initials.
    named = list(spoken) if len(missing) == 2 <= len(spoken) else [name for name in spoken if len(name) > 2]
    if len(named) <= len(missing):
        return dict(zip(named, missing, strict=False))
    return dict.fromkeys(named, columns.UNSURE)


def _vague(file: Source, roles: dict[str, str]) -> dict[str, str]:
    """What `text`, `target` and `translation` hold depends on the other columns."""
    table, found, own = file.table, set(roles.values()), dict[str, str]()
    keys = {name: columns.bare_key(name) for name in table.header if name not in roles}
    vague = [name for spelling in columns.VAGUE for name in keys if keys[name] == spelling]
    for name in (name for name in vague if not contents.is_values(contents.sample(table, name))):
        is_needed = "model" in found and "output" not in found and name == vague[-1]
        is_first_of_two = len(vague) > 1 and not found & {"reference", "field"}
        if keys[name] == "text" and "source" not in found and not is_needed:
            own[name] = "source" if _is_translation(file, roles) or is_first_of_two else "reference"
        elif is_needed or ("reference" in found and "output" not in found and not _is_a_reference(table, name, roles)):
            own[name] = "output"
        else:
            own[name] = "reference"
        found.add(own[name])
    return own


def _task_output(table: Table, roles: dict[str, str]) -> dict[str, str]:
    """A `summary` is often the reference. Beside a model's name, and with no other text left, it is that model's."""
    if "model" not in roles.values() or "output" in roles.values():
        return {}
    left = [name for name in table.header if name not in roles and not contents.is_values(contents.sample(table, name))]
    is_named = len(left) == 1 and columns.key(left[0]) in ("summary", "response", "answer", "completion")
    return {left[0]: "output"} if is_named else {}


def _is_a_reference(table: Table, name: str, roles: dict[str, str]) -> bool:
    """GEM's corpora repeat one of their list of references as the target."""
    lists = (contents.sample(table, other) for other in _having(roles, "reference"))
    targets = contents.sample(table, name)
    return any(
        all(isinstance(own, list) and (not own or text in own) for text, own in zip(targets, references, strict=True))
        for references in lists
    )


def _judge_the_target(file: Source, roles: dict[str, str], is_chosen: set[str], notes: list[str]) -> None:
    """In a bilingual sheet, the translation is all that there is to judge."""
    sources, references = _having(roles, "source"), _having(roles, "reference")
    if file.reading.has_model_files or {"output", columns.UNSURE} & {*roles.values()} or not sources:
        return
    language = _given(file) or languages.UNKNOWN
    is_data = columns.key(sources[0]) in _DATA or contents.is_structured(contents.sample(file.table, sources[0]))
    if is_data or len(references) != 1 or not (language == languages.UNKNOWN or languages.is_pair(language)):
        return
    (name,) = references
    is_listed = contents.is_structured(contents.sample(file.table, name))
    if columns.bare_key(name) in columns.VAGUE[1:] and name not in is_chosen and not is_listed:
        roles[name] = "output"
        notes.append(
            f"Took {name} as a model's outputs, as the table has nothing else to judge. "
            f"If it is the human reference, say so (--column {columns.quoted(name, 'reference')})."
        )


def _models(table: Table, roles: dict[str, str]) -> dict[str, str]:
    def texts(name: str) -> list[Cell]:
        return [cell[0] if isinstance(cell, list) and cell else cell for cell in contents.sample(table, name)]

    sources = next(map(texts, _having(roles, "source")), [])
    targets = [texts(name) for name in (*_having(roles, "reference"), *_having(roles, "output"))[:4]]
    found = {
        name: _verdict(name, contents.as_outputs(contents.sample(table, name), sources, targets))
        for name in table.header
        if name not in roles and not name.startswith("_") and columns.usual_role(name) in (None, "model")
    }
    return {name: role for name, role in found.items() if role}


def _verdict(name: str, evidence: Evidence) -> str | None:
    """Weighs a column's name against its cells. None is for a column that holds no outputs."""
    words = [word for word in columns.words(name) if not word.isdecimal()]
    if any(map(_NAMES_ANOTHER_VERSION.fullmatch, words)):
        return columns.UNSURE if evidence >= Evidence.UNCLEAR else None
    if words and _NAMES_SOMETHING_ELSE.fullmatch(words[-1]):
        return columns.UNSURE if evidence == Evidence.STRONG else None
    if any(map(_NAMES_A_MODEL.fullmatch, words)):
        return "output" if evidence > Evidence.UNRELATED else columns.UNSURE if evidence else None
    if any(map(_NAMES_SOMETHING_ELSE.fullmatch, words)):
        return columns.UNSURE if evidence >= Evidence.PLAUSIBLE else None
    return "output" if evidence >= Evidence.PLAUSIBLE else columns.UNSURE if evidence == Evidence.UNCLEAR else None


def _drop_rows_without_texts(table: Table, roles: dict[str, str], notes: list[str]) -> None:
    """Such as a row of totals, or rows that were numbered in advance."""
    texts = table.only(name for name in roles if roles[name] in ("source", "reference", "output", "field"))
    if "source" not in roles.values() or "model" in roles.values() or not len(table):
        return
    is_bare = ~np.any([column.where(bool) for column in texts.columns.values()], axis=0)
    (last,) = texts.take(slice(-1, None)).rows()
    if len(filled := [*filter(None, last.values())]) == 1 < len(last) and filled[0] in _TOTALS:
        is_bare[-1] = True
    if is_bare.any() and not is_bare.all():
        bare, kept = table.numbers[is_bare].tolist(), table.take(~is_bare)
        table.columns, table.numbers = kept.columns, kept.numbers
        notes.append(f"Rows left out, as they hold no texts ({len(bare):,}): {listing(bare, 5)}.")


def _name_segments(table: Table, roles: dict[str, str], is_chosen: set[str], notes: list[str]) -> segment_names.Names:
    if names := segment_names.from_ids(table, roles, is_chosen, notes):
        return names
    return segment_names.by_turn(table, roles, one_per_input=repeats_its_inputs(roles))


def repeats_its_inputs(roles: dict[str, str]) -> bool:
    """E2E gives an input again for each of its references."""
    return any(columns.key(name) == "mr" for name in _having(roles, "source"))


def _language(roles: dict[str, str], given: str) -> str | None:
    """The pair that the headings name, unless it is the given one, perhaps with other regions."""

    def of(*wanted: str) -> str | None:
        names = (name for role in wanted for name in _having(roles, role))
        # An output's heading may be a model's name, whatever it looks like.
        found = (language_names.split_heading(name) for name in names)
        return next((code for rest, code in found if code and (rest or wanted[0] != "output")), None)

    source, target = of("source"), of("reference") or of("output")
    if not source or not target or source == target:
        return None
    is_given = languages.is_pair(given) and language_names.is_same(source, languages.source(given))
    if is_given and language_names.is_same(target, languages.target(given)):
        return None
    return f"{source}/{target}"


def are_languages(names: list[str]) -> bool:
    return bool(names) and all(map(_spoken, names))


def question(unsure: list[str]) -> str:
    """What to ask about the columns that could be read in two ways."""
    if are_languages(unsure):
        return (
            f"The table has texts in several languages: {listing(unsure)}. "
            "Choose the two to import (--language, such as en-de)."
        )
    options = f"(--column {columns.quoted(unsure[0], 'output')}, or =reference, or =ignore)"
    if len(unsure) > 1:
        return f"These columns may or may not hold a model's outputs: {listing(unsure)}. Say what each holds {options}."
    return f"The column '{unsure[0]}' may or may not hold a model's outputs. Say what it holds {options}."
