"""What each of several files that are given together holds, going by its name and its first lines."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from evalcore.errors import InvalidInput
from evalcore.formats import column_contents as contents
from evalcore.formats import columns, dataset_roles, language_names, readers, xml_tree
from evalcore.formats.source import Reading, Source, Upload

# The kinds are named as the import's arguments are. None stands for a file that the user has to be asked about.
WHOLE, SOURCE, REFERENCE, MODEL, COMPANION, IGNORE = "file", "source", "reference", "model", "batches", "ignore"
_WHOLE_ENDINGS = re.compile(
    r"\.(csv|tsv|xlsx?|ods|jsonl?|parquet|xml|box|zip|tar|tgz|tmx|xlf|\w*xliff)(\.gz)?$", re.IGNORECASE
)
_WORDS = {
    MODEL: {"hyp", "hyps", "hypothesis", "mt", "out", "output", "outputs", "sys", "system", "pred", "predictions"},
    SOURCE: {"src", "source", "sources", "input", "inputs", "orig", "original"},
    REFERENCE: {"ref", "refs", "reference", "references", "summary", "gold", "human", "ht"},
}
_SGML_SETS = {"srcset": SOURCE, "refset": REFERENCE, "tstset": MODEL}


def stem(name: str) -> str:
    return re.sub(r"(\.tar|\.\w+)?(\.gz)?$", "", name, count=1) or name


def model_name(name: str) -> str:
    wmt = re.search(r"\.hyp\.(.+)\.\w+$", name)
    return wmt[1] if wmt else stem(name)


def _by_name(name: str) -> str | None:
    words = {re.sub(r"^ref[a-d]$", "ref", word) for word in columns.words(name)}
    return next((kind for kind, own in _WORDS.items() if words & own), None)


def _language(name: str) -> str | None:
    """Of a file such as `test.de`."""
    return language_names.of_heading(PurePosixPath(name.removesuffix(".gz")).suffix[1:])


def of_texts(files: Sequence[Upload]) -> list[str | None]:
    """For the files of a dataset."""
    if len(files) == 1 and _WHOLE_ENDINGS.search(files[0].name):
        return [WHOLE]
    kinds = [_table_kind(f) if _WHOLE_ENDINGS.search(f.name) else _lines_kind(f, len(files) == 1) for f in files]
    if kinds.count(WHOLE) > 1:
        return [None if kind == WHOLE else kind for kind in kinds]
    if WHOLE not in kinds and SOURCE not in kinds:
        # Tables of outputs have the inputs too, so any one of them can give those.
        keyed = [n for n, file in enumerate(files) if kinds[n] == MODEL and _WHOLE_ENDINGS.search(file.name)]
        if len(keyed) == len(files) or (keyed and None not in kinds):
            kinds[keyed[0]] = WHOLE
        return kinds
    inputs = files[kinds.index(WHOLE if WHOLE in kinds else SOURCE)].name
    guesses = (MODEL if _is_named_as_a_model(file.name, inputs) else None for file in files)
    return [kind or guess for kind, guess in zip(kinds, guesses, strict=True)]


def _is_named_as_a_model(name: str, inputs: str) -> bool:
    """`ours.en` beside `src.de` is a model, but `test.en` beside `test.src` may as well be the reference."""
    is_edited = bool({"pe", "target", "tgt", "trg"}.intersection(columns.words(name)))
    is_in_their_language = _language(name) is not None and _language(name) == _language(inputs)
    return stem(name) != stem(inputs) and not is_edited and not is_in_their_language


def _lines_kind(file: Upload, is_alone: bool = False) -> str | None:
    with suppress(InvalidInput):
        source = Source(file, Reading())
        if readers.dataset_format(source) and not _by_name(file.name):
            return WHOLE if is_alone else _SGML_SETS.get(xml_tree.root_name(source), WHOLE)
        lines = source.head.splitlines()[:200]
        is_listing = all(line.count("\t") == 1 and " " not in line for line in lines)  # of documents, or of scores
        if lines and (is_listing or contents.is_values(lines)):
            return IGNORE
    return _by_name(file.name)


def _table_kind(file: Upload) -> str | None:
    """Only the inputs' table has references, or several models."""
    with suppress(InvalidInput):
        source = Source(file, Reading())
        if readers.dataset_format(source):
            return WHOLE
        roles = dataset_roles.understand(source).roles
        texts = [role for role in roles.values() if role in ("reference", "output", "model", columns.UNSURE)]
        if texts == ["output"]:
            return REFERENCE if _by_name(file.name) == REFERENCE else MODEL
        has_texts = any(contents.is_sentences(contents.sample(source.table, name)) for name in roles)
        return WHOLE if has_texts or {"source", "reference", "field"} & {*roles.values()} else IGNORE
    return None


def of_judgments(files: Sequence[Upload]) -> list[str | None]:
    """For a file of judgments and those that go with it."""
    if len(files) == 1:
        return [WHOLE]
    kinds = [_beside_judgments(file) for file in files]
    return [None if kind == WHOLE else kind for kind in kinds] if kinds.count(WHOLE) > 1 else kinds


def _beside_judgments(file: Upload) -> str | None:
    words = set(columns.words(file.name))
    if words & {"batches", "config", "yaml", "yml"} or (words & {"campaign", "tasks"} and "json" in words):
        return COMPANION
    if _WHOLE_ENDINGS.search(file.name):
        return WHOLE
    kind = _lines_kind(file)
    return kind if kind in (SOURCE, MODEL, IGNORE) else IGNORE if kind == REFERENCE else WHOLE
