"""The two exports of the BBC's GoURMET tools, with their columns and file names."""

import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from io import BytesIO
from typing import Any

import pandas as pd

from evalcore import languages
from evalcore.errors import InvalidInput
from evalcore.formats.gourmet import NO_HINT, PAIR_TYPES
from evalcore.formats.record import Record
from evalcore.formats.source import Upload
from evalcore.formats.table_writers import csv_text
from evalcore.protocols.gf.table import GAP
from evalcore.text import fold

_PAIRS = (
    "sentence pair id,sentence pair type,evaluator id,q1 score,q2 score,target language,human translation,"
    "machine translation,original"
)
_FEEDBACK = "evaluator id,feedback,target language"
_GAPS = (
    "Gap Id,Evaluator Id,Sentence Id,Source Language,Number of Gaps,Hint Type,Missing Word,Answer Given,"
    "Auto Answer Match,Manual Answer Match,Sentence Submission Time (ms),Mean Time per Gap (ms),"
    "Sentence as seen by evaluator,Hint sentence as seen by evaluator,Sentence without gaps,Source"
)
_LETTERS = {purpose: letter for letter, purpose in PAIR_TYPES.items()}


def _frame(rows: Sequence[Sequence[Any]], header: str) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=header.split(","), dtype=object)


def _earliest(records: Sequence[Record]) -> list[Record]:
    """Those tools give one answer for each item and evaluator, and know no controls."""
    first: dict[tuple[int, str], Record] = {}
    for record in sorted(records, key=lambda record: record.submitted_at or datetime.min):
        if record.purpose in _LETTERS:
            first.setdefault((record.item_id, record.evaluator), record)
    return [record for record in records if first.get((record.item_id, record.evaluator)) is record]


def sentence_pairs(
    records: Sequence[Record], questions: Sequence[str], feedback: Sequence[tuple[str, str]]
) -> dict[str, pd.DataFrame]:
    """By file name. `feedback` holds evaluators with their comments."""
    if len(questions) > 2:
        raise InvalidInput(f"GoURMET's export holds two questions, and this campaign has {len(questions)}. Choose CSV.")
    by_language: dict[str, list[Record]] = defaultdict(list)
    for record in _earliest(records):
        by_language[languages.target(record.item.language).upper()].append(record)
    files = {}
    for language, own in by_language.items():
        numbers = {id_: number for number, id_ in enumerate(dict.fromkeys(r.item_id for r in own), 1)}
        rows = [
            (
                f"{language}_SE_{numbers[r.item_id]}", _LETTERS[r.purpose], r.evaluator, *_scores(r, questions),
                language, next(iter(r.item.references), None), r.item.output, r.item.source,
            )
            for r in own
        ]  # fmt: skip
        people = {record.evaluator for record in own}
        comments = [(evaluator, note, language) for evaluator, note in feedback if evaluator in people]
        files[f"{language}-sentence-pair-scores.csv"] = _frame(rows, _PAIRS)
        files[f"{language}-feedback.csv"] = _frame(comments, _FEEDBACK)
    return files


def _scores(record: Record, questions: Sequence[str]) -> list[float | None]:
    scores = [record.answer["scores"].get(question) for question in (*questions, None)[:2]]
    return [int(score) if score is not None and score == int(score) else score for score in scores]


def gap_answers(records: Sequence[Record], reviewed: Mapping[str, Mapping[str, bool]]) -> dict[str, pd.DataFrame]:
    """By file name. `reviewed` holds the manager's decisions on other words, by key and answer."""
    by_language: dict[str, list[Sequence[Any]]] = defaultdict(list)
    for record in _earliest(records):
        if record.purpose == "test":
            language = languages.source(record.item.language)
            by_language[language] += _gap_rows(record, language, reviewed)
    return {f"{language}-gap-fill-answers.csv": _frame(rows, _GAPS) for language, rows in by_language.items()}


def _gap_rows(r: Record, language: str, reviewed: Mapping[str, Mapping[str, bool]]) -> Iterator[Sequence[Any]]:
    keys, pieces = r.item.setup["keys"], r.item.setup["pieces"]
    whole = next(iter(r.item.references), None)
    times = (None, None) if r.seconds is None else (round(r.seconds * 1000), int(r.seconds * 1000 / len(keys) + 0.5))
    for number, (key, given) in enumerate(zip(keys, r.answer["gaps"], strict=True), 1):
        exact = fold(given) == fold(key)
        accepted = exact or reviewed.get(fold(key), {}).get(fold(given), False)
        yield (
            f"{r.segment}_{number}", r.evaluator, r.segment, language, len(keys), r.model or NO_HINT, key, given,
            "YES" if exact else "NO", "YES" if accepted else "NO", *times, GAP.join(pieces), r.item.output, whole,
            r.item.source,
        )  # fmt: skip


def zipped(campaign: str, files: Mapping[str, pd.DataFrame]) -> Upload:
    if not files:
        raise InvalidInput(f"'{campaign}' has no judgments to export yet.")
    spoken = {name.partition("-")[0] for name in files}
    with zipfile.ZipFile(packed := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, table in files.items():
            archive.writestr(name, csv_text(table))
    return Upload(f"{spoken.pop() if len(spoken) == 1 else campaign}.zip", packed.getvalue())


def answers_in(packed: bytes) -> bytes:
    """The one file of answers in such an archive, for whoever asks for a CSV file."""
    archive = zipfile.ZipFile(BytesIO(packed))
    names = [name for name in archive.namelist() if not name.endswith("-feedback.csv")]
    if len(names) > 1:
        raise InvalidInput("There is a file for each language, so write a .zip file.")
    return archive.read(names[0])
