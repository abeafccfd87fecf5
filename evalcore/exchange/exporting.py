"""A campaign's judgments, as the files that other tools read."""

import hashlib
from collections.abc import Callable, Iterator
from functools import cache

import pandas as pd

from evalcore import protocols
from evalcore.errors import InvalidInput, listing
from evalcore.exchange import adjudications, attribute_columns
from evalcore.formats import gourmet_export, judgment_export, judgment_roles, marot, table_writers
from evalcore.formats.record import Record
from evalcore.formats.source import Upload
from evalcore.formats.table import Repeats
from evalcore.protocols.base import Json
from evalcore.protocols.settings import Settings
from evalcore.protocols.tables import tables
from evalcore.store.bulk import in_bulk
from evalcore.store.database import Store
from evalcore.store.operation import Progress, quietly
from evalcore.store.records import Campaign, load_campaign, load_items
from evalcore.store.session import Session, from_json

# By name: the protocol that it is for, and a label.
NATIVE = {"wmt-mqm": ("mqm", "WMT MQM, for Marot"), "gourmet-da": ("da", "GoURMET"), "gourmet-gf": ("gf", "GoURMET")}
_SYNONYMS = {"marot": "wmt-mqm", "mqm": "wmt-mqm", "mqm-tsv": "wmt-mqm", "md": "markdown", "tex": "latex"}
_RECORDS = """
WITH places AS (
    SELECT id AS segment_id, row_number() OVER (PARTITION BY dataset_id, document ORDER BY id) AS place
    FROM segments WHERE dataset_id IN (SELECT dataset_id FROM campaign_datasets WHERE campaign_id = $id)
)
SELECT hash(j.assignment_id, j.task_id), j.dataset, j.document, j.segment, j.segment_id, p.place, j.item_id, j.model,
       j.evaluator,
       j.purpose, j.control, j.origin, j.seconds, j.submitted_at, j.answer
FROM judgment_facts j
LEFT JOIN places p USING (segment_id)
WHERE j.campaign_id = $id AND NOT j.tester AND NOT j.excluded AND (j.counted OR NOT $counted_only)
{whole_screens}
ORDER BY j.dataset_id, j.segment_id, j.evaluator_id, j.assignment_id, j.task_id, j.answer_id, j.item_id"""
_BOTH_SIDES = "QUALIFY count(*) OVER (PARTITION BY j.assignment_id, j.task_id) > 1"  # half of a comparison says nothing


def export_formats(protocol: str) -> dict[str, str]:
    """The formats that hold this protocol's judgments, with their labels."""
    plain = {name: table_writers.FORMATS[name].label for name in ("xlsx", "csv", "jsonl", "parquet")}
    return plain | {name: label for name, (own, label) in NATIVE.items() if own == protocol}


@in_bulk()
def judgment_table(
    store: Store,
    campaign: str,
    *,
    pseudonyms: bool = False,
    counted_only: bool = False,
    originals: bool = False,
    progress: Progress = quietly,
) -> pd.DataFrame:
    """The latest judgments as a plain table. Practice and controls are marked by `purpose`, unless left out.

    Excluded judgments and the manager's previews are never in it. The answers are the evaluators' own, and unless
    `originals` is set, the column `adjudication` has what counts in their place.
    """
    with store.read() as db:
        found = load_campaign(db, campaign)
        records = _records(db, found, _namer(found, pseudonyms), counted_only, progress)
        table = judgment_export.frame(records, tables()[found.protocol.name], found.preset, _own_settings(found))
        if table.empty:
            return table
        table = table if originals else adjudications.with_column(db, table, found, _namer(found, pseudonyms))
        taken = " ".join(judgment_roles.spellings(found.protocol.name).values()).split()
        table = attribute_columns.of_segments(db, table, table["dataset"].unique(), taken)
        # An organisation or a country could tell who is behind a pseudonym.
        return table if pseudonyms else attribute_columns.of_evaluators(db, table, found.name)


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
    with store.read() as db:
        found = load_campaign(db, campaign)
    format = f"gourmet-{found.protocol.name}" if format == "gourmet" else _SYNONYMS.get(format, format)
    if format in table_writers.FORMATS:
        table = judgment_table(
            store, campaign, pseudonyms=pseudonyms, counted_only=counted_only, originals=originals, progress=progress
        )
        if table.empty:
            raise _nothing(campaign)
        progress(0.8, "Writing the file")
        return Upload(campaign + table_writers.FORMATS[format].suffix, table_writers.write(table, format))
    if format not in (offered := export_formats(found.protocol.name)):
        raise InvalidInput(f"'{campaign}' cannot be exported as '{format}'. Choose from: {listing(offered)}.")
    name, settings = _namer(found, pseudonyms), found.protocol.settings
    with store.read() as db:
        records = list(_records(db, found, name, counted_only, progress))
        records = records if originals else list(adjudications.in_place(db, found, records))
        feedback = [(name(evaluator), note) for evaluator, note in _feedback(db, found)]
    if not records:
        raise _nothing(campaign)
    if format == "wmt-mqm":  # it has no way to mark anything else
        tests = [record for record in records if record.purpose == "test"]
        return Upload(f"{campaign}.tsv", marot.write(tests, found.preset, _own_settings(found)))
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
) -> Iterator[Record]:
    """A batch at a time, sharing the names and texts that come again."""
    progress(0, "Gathering the judgments")
    items = load_items(db, db.column("SELECT DISTINCT item_id FROM judgment_facts WHERE campaign_id = ?", campaign.id))
    total = db.value("SELECT count(*) FROM judgment_facts WHERE campaign_id = ?", campaign.id)
    query = _RECORDS.format(whole_screens=_BOTH_SIDES if tables()[campaign.protocol.name].compares else "")
    rows, repeats, done = db.run(query, id=campaign.id, counted_only=counted_only), Repeats(), 0
    item, evaluator = Record._fields.index("item_id"), Record._fields.index("evaluator")
    while batch := rows.fetchmany(10_000):
        for *facts, answer in batch:
            facts[evaluator] = name(facts[evaluator])
            yield Record._make([*repeats.shared(facts), from_json(answer), items[facts[item]]])
        done += len(batch)
        progress(0.6 * done / total, "Gathering the judgments")


def _feedback(db: Session, campaign: Campaign) -> list[tuple[str, str]]:
    return db.rows(
        """SELECT e.name, s.note FROM submissions s
           JOIN evaluators e ON e.id = s.evaluator_id AND e.status NOT IN ('tester', 'key')
           JOIN assignments a ON a.id = s.assignment_id AND len(a.item_ids) = 0
           WHERE s.campaign_id = ? AND s.note <> '' ORDER BY e.id, s.submitted_at""",
        campaign.id,
    )


def _own_settings(campaign: Campaign) -> Json:
    """The changes to the preset that bear on scores. The others may hold names, and say only how it was run."""
    usual, own = protocols.from_preset(campaign.preset).settings.model_dump(), campaign.protocol.settings.model_dump()
    running = Settings.model_fields.keys() - {"standardise_controls", "resample", "ranking_test"}
    return {name: value for name, value in own.items() if name not in running and value != usual[name]}
