"""A campaign's judgments, as the files that other tools read."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from pandas.api.types import union_categoricals

from evalcore import protocols
from evalcore.errors import InvalidInput, listing
from evalcore.exchange import adjudications, attribute_columns
from evalcore.formats import gourmet_export, judgment_export, judgment_roles, marot, table_writers
from evalcore.formats.record import Record, Scoring
from evalcore.formats.source import Upload
from evalcore.protocols.base import Item, Json
from evalcore.protocols.settings import Settings
from evalcore.protocols.tables import tables
from evalcore.reports.loading import round_status
from evalcore.stats.units import by_document
from evalcore.store.bulk import in_bulk, release_memory
from evalcore.store.database import Store
from evalcore.store.files import refuse_database
from evalcore.store.operation import Progress, quietly
from evalcore.store.records import Campaign, load_campaign, load_items
from evalcore.store.session import Session, among, from_json

# By name: the protocol that it is for, and a label.
NATIVE = {"wmt-mqm": ("mqm", "WMT MQM, for Marot"), "gourmet-da": ("da", "GoURMET"), "gourmet-gf": ("gf", "GoURMET")}
_SYNONYMS = {"marot": "wmt-mqm", "mqm": "wmt-mqm", "mqm-tsv": "wmt-mqm", "md": "markdown", "tex": "latex"}
# Apart, because sorting the judgments with their items' names takes twice the memory.
_ITEMS = """
SELECT item_id, dataset, document, segment, number, place, model, purpose, control,
       dense_rank() OVER (ORDER BY dataset_id, segment_id) AS turn
FROM item_facts
LEFT JOIN (SELECT id AS segment_id, row_number() OVER (ORDER BY id) AS number,
                  row_number() OVER (PARTITION BY dataset_id, document ORDER BY id) AS place
           FROM segments WHERE dataset_id IN (SELECT dataset_id FROM campaign_datasets WHERE campaign_id = $id))
     USING (segment_id)
WHERE campaign_id = $id"""
_RECORDS = """
SELECT hash(j.assignment_id, j.task_id) AS assignment, item_id, evaluator, origin, seconds, submitted_at, answer,
       original_id
FROM judgment_facts j
WHERE j.campaign_id = $id AND {items} AND NOT j.tester AND NOT j.excluded AND j.chosen IS NOT FALSE
  AND (j.counted OR NOT $counted_only)
{whole_screens}
ORDER BY j.dataset_id, j.segment_id, j.evaluator_id, j.assignment_id, j.unasked IS NOT NULL, j.task_id, j.answer_id,
         j.item_id"""
_DOCUMENTS = """
SELECT count(DISTINCT (dataset_id, document)),
       count(DISTINCT (dataset_id, document)) FILTER (purpose = 'test' AND judged_item_id IN (
           SELECT item_id FROM answers WHERE campaign_id = $1))
FROM item_facts WHERE campaign_id = $1 AND document IS NOT NULL"""
_BOTH_SIDES = "QUALIFY count(*) OVER (PARTITION BY j.assignment_id, j.task_id) > 1"  # half of a comparison says nothing
# DuckDB takes ten times a judgment's memory to sort it, and more for an item's texts. Each piece scans all answers.
_PIECE, _MOST_PIECES = 100_000, 12


class _Wishes(NamedTuple):
    pseudonyms: bool
    counted_only: bool
    originals: bool


def export_formats(protocol: str) -> dict[str, str]:
    """The formats that hold this protocol's judgments, with their labels."""
    plain = {name: table_writers.FORMATS[name].label for name in ("xlsx", "csv", "jsonl", "parquet")}
    return plain | {name: label for name, (own, label) in NATIVE.items() if own == protocol}


@in_bulk()
def judgment_table(
    store: Store, campaign: str,
    *, pseudonyms: bool = False, counted_only: bool = False, originals: bool = False, progress: Progress = quietly,
) -> pd.DataFrame:  # fmt: skip
    """The latest judgments as a plain table. Practice and controls are marked by `purpose`, unless left out.

    Excluded judgments and the manager's previews are never in it. The answers are the evaluators' own, and unless
    `originals` is set, the column `adjudication` has what counts in their place.
    """
    table = _table(store, campaign, _Wishes(pseudonyms, counted_only, originals), progress)
    return pd.DataFrame({name: judgment_export.as_objects(table.pop(name)) for name in list(table.columns)}, copy=False)


def _table(store: Store, campaign: str, wishes: _Wishes, progress: Progress) -> pd.DataFrame:
    with store.read() as db:
        found = load_campaign(db, campaign)
        scoring, name = _scoring(store, db, found), _namer(found, wishes.pseudonyms)
        records, items = _records(db, found, name, wishes.counted_only, progress)
        layout = tables()[found.protocol.name]
        table = judgment_export.frame(records, items, layout, scoring, progress)
        if table.empty:
            return table
        if not wishes.originals:
            table = adjudications.with_column(db, table, found, name, pseudonyms=wishes.pseudonyms)
        taken = " ".join(judgment_roles.spellings(found.protocol.name).values()).split()
        table = attribute_columns.of_segments(db, table, table["dataset"].unique(), taken)
        # An organisation or a country could tell who is behind a pseudonym.
        return table if wishes.pseudonyms else attribute_columns.of_evaluators(db, table, found.name)


@in_bulk()
def export(
    store: Store,
    campaign: str,
    format: str = "csv",
    *,
    pseudonyms: bool = False,
    counted_only: bool = False,
    originals: bool = False,
    progress: Progress = quietly,
) -> Upload:
    """A file of a campaign's judgments: its usual `name`, and its `data`. `originals` leaves adjudication out."""
    name, pieces = _file(store, campaign, format, _Wishes(pseudonyms, counted_only, originals), progress)
    return Upload(name, table_writers.joined(pieces))


@in_bulk()
def export_to(
    store: Store, campaign: str, path: Path, format: str | None = None,
    *, pseudonyms: bool = False, counted_only: bool = False, originals: bool = False, overwrite: bool = False,
    progress: Progress = quietly,
) -> Path:  # fmt: skip
    """Write that file to a path or into a folder, without holding it in memory. The path's ending names the format."""
    path = Path(path).expanduser()
    format = (format or table_writers.format_of(path)).lower()
    name, pieces = _file(store, campaign, format, _Wishes(pseudonyms, counted_only, originals), progress)
    if path.is_dir():
        path /= table_writers.file_name(name)
    elif name.endswith(".zip") and path.suffix.lower() == ".csv":
        pieces = [gourmet_export.answers_in(table_writers.joined(pieces))]
    refuse_database(path)
    if path.is_file() and not overwrite:
        raise InvalidInput(f"{path} already exists. Choose another name, or ask to overwrite it.")
    with path.open("wb") as file:
        file.writelines(pieces)
    return path


def _file(store: Store, campaign: str, format: str, wishes: _Wishes, progress: Progress) -> tuple[str, Iterable[bytes]]:
    """Its name, and its pieces. Whatever can be refused has been by now."""
    with store.read() as db:
        found = load_campaign(db, campaign)
    format = f"gourmet-{found.protocol.name}" if format == "gourmet" else _SYNONYMS.get(format, format)
    if format in table_writers.FORMATS:
        table = _table(store, campaign, wishes, progress)
        if table.empty:
            raise _nothing(campaign)
        progress(0.8, "Writing the file")
        return campaign + table_writers.FORMATS[format].suffix, table_writers.FORMATS[format].pieces(table)
    if format not in (offered := export_formats(found.protocol.name)):
        raise InvalidInput(f"'{campaign}' cannot be exported as '{format}'. Choose from: {listing(offered)}.")
    file = _native(store, found, format, wishes, progress)
    return file.name, [file.data]


def _native(store: Store, found: Campaign, format: str, wishes: _Wishes, progress: Progress) -> Upload:
    campaign, settings, name = found.name, found.protocol.settings, _namer(found, wishes.pseudonyms)
    with store.read() as db:
        scoring = _scoring(store, db, found)
        table, items = _records(db, found, name, wishes.counted_only, progress)
        if table.empty:
            raise _nothing(campaign)
        table["answer"] = list(map(from_json, table["answer"]))
        table["item"] = pd.Series(list(map(items.get, table["item_id"])), table.index, object)
        records = list(map(Record, *(judgment_export.as_objects(table[field]) for field in Record._fields)))
        records = records if wishes.originals else list(adjudications.in_place(db, found, records))
        feedback = [(name(evaluator), note) for evaluator, note in _feedback(db, found)]
    if format == "wmt-mqm":  # it has no way to mark anything else
        tests = [record for record in records if record.purpose == "test"]
        return Upload(f"{campaign}.tsv", marot.write(tests, scoring))
    if format == "gourmet-gf":
        return gourmet_export.zipped(campaign, gourmet_export.gap_answers(records, settings.reviewed))
    return gourmet_export.zipped(
        campaign, gourmet_export.sentence_pairs(records, [q.name for q in settings.questions if q.is_scored], feedback)
    )


def _nothing(campaign: str) -> InvalidInput:
    return InvalidInput(f"'{campaign}' has no judgments to export. Previews and excluded judgments are never exported.")


def _namer(campaign: Campaign, pseudonyms: bool) -> Callable[[str], str]:
    """A pseudonym is the same in every export of a campaign. Its salt, to the microsecond, is in none of them."""

    @cache
    def pseudonym(name: str) -> str:
        return "evaluator-" + hashlib.sha256(f"{campaign.created_at} {campaign.id} {name}".encode()).hexdigest()[:10]

    return pseudonym if pseudonyms else str


def _records(
    db: Session, campaign: Campaign, name: Callable[[str], str], counted_only: bool, progress: Progress
) -> tuple[pd.DataFrame, dict[int, Item]]:
    """A column for each field of a `Record` but its item, with one copy of whatever comes again; and the items."""
    items = db.compact(_ITEMS, id=campaign.id).set_index("item_id")
    answers, turns = db.value("SELECT count(*) FROM answers WHERE campaign_id = ?", campaign.id), items.pop("turn")
    count = min(_MOST_PIECES, (answers + 5 * len(items)) // _PIECE + 1)
    whole_screens = _BOTH_SIDES if tables()[campaign.protocol.name].compares else ""
    pieces = []
    texts: dict[int, Item] = {}
    for piece in range(count):
        progress(0.2 * piece / count, "Gathering the judgments")
        ids = among("j.item_id", items.index[(turns - 1) * count // turns.max() == piece].tolist())
        query = _RECORDS.format(items=ids, whole_screens=whole_screens)
        # A copy, as each column of numbers would keep all that DuckDB sent with it.
        pieces.append(db.compact(query, id=campaign.id, counted_only=counted_only).copy())
        texts |= _texts(db, pieces[-1]["item_id"].unique().tolist())
        release_memory()
    records = _stacked([piece for piece in pieces if len(piece)] or pieces[:1])
    rows = items.index.get_indexer(pd.Index(records["item_id"]))
    records = records.assign(**{column: items[column].astype("category").array.take(rows) for column in items.columns})
    records["evaluator"] = records["evaluator"].cat.rename_categories(name)
    release_memory()
    return records, texts


def _texts(db: Session, item_ids: list[int]) -> dict[int, Item]:
    """With one copy of a segment's source and references for all its outputs."""
    inputs = cache(lambda source, *references: {"source": source, "references": references})
    return {id_: replace(one, **inputs(one.source, *one.references)) for id_, one in load_items(db, item_ids).items()}


def _stacked(pieces: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Takes the columns out of the pieces one by one. Categorical ones stay so."""
    columns: dict[str, object] = {}
    for name in list(pieces[0].columns):
        own = [piece.pop(name) for piece in pieces]
        columns[name] = union_categoricals(own) if own[0].dtype == "category" else pd.concat(own, ignore_index=True)
    return pd.DataFrame(columns, copy=False)


def _feedback(db: Session, campaign: Campaign) -> list[tuple[str, str]]:
    return db.rows(
        """SELECT e.name, s.note FROM submissions s
           JOIN evaluators e ON e.id = s.evaluator_id AND e.status NOT IN ('tester', 'key')
           JOIN assignments a ON a.id = s.assignment_id AND len(a.item_ids) = 0
           WHERE s.campaign_id = ? AND s.note <> '' ORDER BY e.id, s.submitted_at""",
        campaign.id,
    )


def _scoring(store: Store, db: Session, campaign: Campaign) -> Scoring:
    status, settings = round_status(store, campaign), _own_settings(campaign)
    if status:  # the plan decides the unit of its tests, and the export holds only what was judged
        [(planned, judged)] = db.rows(_DOCUMENTS, campaign.id)
        if by_document(resample := campaign.protocol.settings.resample, planned) != by_document(resample, judged):
            settings["resample"] = "document"
    return Scoring(campaign.preset, settings, status)


def _own_settings(campaign: Campaign) -> Json:
    """The changes to the preset that bear on scores. The others may hold names, and say only how it was run."""
    usual, own = protocols.from_preset(campaign.preset).settings.model_dump(), campaign.protocol.settings.model_dump()
    running = Settings.model_fields.keys() - {"standardise_controls", "resample", "ranking_test"}
    return {name: value for name, value in own.items() if name not in running and value != usual[name]}
