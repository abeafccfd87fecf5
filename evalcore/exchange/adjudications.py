"""Adjudications in exported files, and back. A table keeps each as JSON, in one row of the output that it is about."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Literal

import pandas as pd
from pydantic import Field, NaiveDatetime, ValidationError

from evalcore.campaigns.review.adjudication.names import blanker, evaluators_names
from evalcore.errors import InvalidInput
from evalcore.exchange.merging import Merge
from evalcore.formats.bundle import Bundle
from evalcore.formats.record import Record
from evalcore.protocols.base import Item, Json
from evalcore.protocols.settings import Strict, parse
from evalcore.protocols.spans import MOST_ERRORS, Marked
from evalcore.store.adjudications import Adjudication, Ruling, decidable, store_adjudications
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session, among, from_json, to_json

_STANDING = """
SELECT DISTINCT j.item_id, j.dataset, j.segment, j.model, j.purpose, d.id, d.answer, d.evaluator_ids, d.adjudicated_at
FROM judgment_facts j JOIN adjudicated_answers a USING (answer_id) JOIN adjudications d ON d.id = a.adjudication_id
WHERE j.campaign_id = $1 AND a.campaign_id = $1 AND counted AND stands"""


class _Error(Marked):
    type: str | None = Field(None, max_length=200, exclude_if=lambda name: name is None)


class _Score(Strict):
    question: str
    score: float


class _Decision(Strict):
    number: int = Field(ge=1, le=10**6)
    evaluator: str | None
    action: Literal["accept", "reject", "change", "add"]
    given: _Error | _Score | None
    result: _Error | _Score | None
    reason: str = Field(max_length=2000)


class _Cell(Strict):
    answer: Json
    evaluators: list[str]
    decisions: list[_Decision] = Field(max_length=100 * MOST_ERRORS)
    adjudicated_at: NaiveDatetime | None


def with_column(
    db: Session, table: pd.DataFrame, campaign: Campaign, name: Callable[[str], str], *, pseudonyms: bool
) -> pd.DataFrame:
    """`name` gives an evaluator's name in the file. Those who are excluded are not named.

    With `pseudonyms`, the real names are blanked out of the reasons.
    """
    standing = [row[1:4] + row[5:] for row in db.rows(_STANDING, campaign.id) if row[4] == "test"]
    if not standing:
        return table
    query = """SELECT DISTINCT a.evaluator_id, j.evaluator FROM judgment_facts j JOIN answers a ON a.id = j.original_id
               WHERE j.campaign_id = ? AND counted"""
    names = {id_: name(called) for id_, called in db.rows(query, campaign.id)}
    hide = blanker(evaluators_names(db, campaign.id) if pseudonyms else ())
    decisions = defaultdict(list)
    query = f"""SELECT adjudication_id, number, evaluator_id, action, given, result, reason FROM adjudication_decisions
                WHERE {among("adjudication_id", {row[3] for row in standing})} ORDER BY number, evaluator_id"""
    for id_, number, whose, action, given, result, reason in db.rows(query):
        sides = {"given": from_json(given), "result": from_json(result)}
        decisions[id_].append(
            {"number": number, "evaluator": names.get(whose), "action": action, **sides, "reason": hide(reason)}
        )
    cells = {
        (dataset, segment, model): to_json(
            {"answer": from_json(answer), "evaluators": [names[one] for one in seen if one in names]}
            | {"decisions": decisions[id_], "adjudicated_at": at and at.isoformat()}
        )
        for dataset, segment, model, id_, answer, seen, at in standing
    }
    outputs = table.loc[table["purpose"] == "test", ["dataset", "segment", "model"]].drop_duplicates()
    column = pd.Series(None, table.index, object)
    column[outputs.index] = [cells.get(output) for output in outputs.itertuples(False, None)]
    return table.assign(adjudication=column.where(column.notna(), None))


def in_place(db: Session, campaign: Campaign, records: Iterable[Record]) -> Iterator[Record]:
    """For formats that hold one answer a judgment: the one that counts."""
    decided = {row[0]: from_json(row[6]) for row in db.rows(_STANDING, campaign.id)}
    for record in records:
        yield record._replace(answer=record.answer | decided[record.item_id]) if record.item_id in decided else record


class Incoming:
    """A file's adjudications, checked against the campaign that they are for."""

    def __init__(self, db: Session, bundle: Bundle, merge: Merge, campaign: Campaign) -> None:
        self.merge, self.campaign = merge, campaign
        self.cells: dict[tuple[int, str], _Cell] = {}
        query = """SELECT segment_id, model, answer FROM adjudications d JOIN items i ON i.id = item_id
                   WHERE d.campaign_id = ?"""
        stored = db.rows(query, campaign.id) if bundle.adjudications else []
        known = {(segment_id, model): from_json(answer) for segment_id, model, answer in stored}
        for row, segment, model, text in bundle.adjudications:
            bundle.file.row = row
            item = Item(merge.datasets[segment.part].language, segment.source, (), segment.outputs.get(model))
            cell = self._read(text, item)
            if (segment.id, model) not in known:
                self.cells[segment.id, model] = cell
            if known.setdefault((segment.id, model), cell.answer) != cell.answer:
                raise InvalidInput(
                    "This output already has another adjudication. Undo that, or choose another campaign."
                )
        bundle.file.row = None

    def _read(self, text: str, item: Item) -> _Cell:
        protocol = self.campaign.protocol
        try:
            cell = _Cell.model_validate_json(text)
        except ValidationError:
            raise InvalidInput("The column 'adjudication' was changed. Export the file again, or remove it.") from None
        answer = parse(protocol.answer_type, cell.answer, "This adjudication cannot be used")
        if decidable(protocol).isdisjoint(part.measure for part in list(protocol.score(item, answer))):
            raise InvalidInput("Only marked errors and ratings can be adjudicated. Remove the column 'adjudication'.")
        return cell.model_copy(update={"answer": answer.model_dump()})

    def store(self, db: Session, import_id: int) -> None:
        if not self.cells:
            return
        campaign_id = load_campaign(db, self.campaign.name).id
        query = "SELECT coalesce(outside_name, name), id FROM evaluators WHERE campaign_id = ?"
        ids: dict[str | None, int] = dict(db.rows(query, campaign_id))
        query = """SELECT segment_id, model, min(item_id), list(DISTINCT evaluator_id) FROM judgment_facts
                   WHERE campaign_id = ? AND purpose = 'test' GROUP BY ALL"""
        outputs = {(segment_id, model): rest for segment_id, model, *rest in db.rows(query, campaign_id)}
        adjudications = []
        for (segment_id, model), cell in self.cells.items():
            item_id, judges = outputs[self.merge.staging.real(segment_id), model]
            rulings = [
                Ruling(
                    one["number"], ids.get(one["evaluator"]), one["action"], one["given"], one["result"], one["reason"]
                )
                for one in cell.model_dump()["decisions"]
            ]
            seen = [ids[name] for name in cell.evaluators if name in ids] or judges
            at: datetime | None = cell.adjudicated_at
            adjudications.append(Adjudication(item_id, seen, cell.answer, rulings, at))
        store_adjudications(db, campaign_id, adjudications, import_id)
