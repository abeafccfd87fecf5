"""Stores a judge's usable answers as an import of model-labelled judgments, in a campaign of their own.

Reports, exports, suggestions and undoing then need to know nothing of judges. Each output's score is also stored as an
automatic metric, which is how it comes to narrow the intervals of human scores.
"""

from collections.abc import Collection, Sequence
from itertools import count
from typing import Any

from evalcore import protocols
from evalcore.exchange.judging import MODEL_LABELLED
from evalcore.exchange.staging import Staging
from evalcore.formats.table import in_words
from evalcore.judges.work import Case, Work
from evalcore.people.enrolment import enrol_imported
from evalcore.protocols.settings import Settings
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session, now, to_json

# Of the settings that every protocol has, those that say what was asked and how results are worked out.
_KEPT = {"title", "instructions", "show_source", "show_reference", "resample", "ranking_test", "standardise_controls"}
# A case's answers: for each order in which it was sent, one for each item.
Answers = Sequence[Sequence[Any]]


def _unused(name: str, taken: Collection[str]) -> str:
    names = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(one for one in names if one.lower() not in taken)


class Labels:
    """The rows that a judge's new answers add, made ready away from the writer."""

    def __init__(self, db: Session, work: Work, model: str, import_id: int | None) -> None:
        self._work, self._model, self._import_id, self._staging = work, model, import_id, Staging()
        own = db.value("SELECT id FROM campaigns WHERE import_id = ?", import_id)
        self.campaign = load_campaign(db, own) if own else self._create(db)
        self._evaluator = db.value("SELECT id FROM evaluators WHERE import_id = ?", import_id)
        if not self._evaluator:
            self._evaluator = self._staging.new_id()
            self._staging.add("evaluators", self._evaluator, self.campaign.id, model)
        self._position = db.value("SELECT count(*) FROM assignments WHERE import_id = ?", import_id)
        query = "SELECT segment_id, list(model ORDER BY model) FROM items WHERE import_id = ? GROUP BY task_id, 1"
        self.labelled = {(segment_id, tuple(models)) for segment_id, models in db.rows(query, import_id)}
        self._datasets = set(db.column("SELECT dataset_id FROM campaign_datasets WHERE campaign_id = ?", own))
        query = "SELECT id, texts FROM items WHERE campaign_id = ? AND texts IS NOT NULL"
        self._shown: dict[int, str] = dict(db.rows(query, work.campaign.id))

    def _create(self, db: Session) -> Campaign:
        judged = self._work.campaign
        settings = judged.protocol.settings.model_dump(exclude=Settings.model_fields.keys() - _KEPT)
        protocol = protocols.bind(judged.protocol.name, settings)
        name = _unused(f"{judged.name}/{self._model}", db.column("SELECT lower(name) FROM campaigns"))
        new = Campaign(self._staging.new_id(), name, judged.preset, "closed", protocol, now())
        stored = protocol.settings.model_dump_json()
        self._staging.add("campaigns", new.id, name, protocol.name, new.preset, stored, new.state, new.created_at)
        return new

    def add(self, case: Case, answers: Answers) -> None:
        add, new_id, campaign = self._staging.add, self._staging.new_id, self.campaign.id
        if case.dataset_id not in self._datasets:
            self._datasets.add(case.dataset_id)
            add("campaign_datasets", campaign, case.dataset_id)
        task, items = new_id(), [(new_id(), item) for item in case.items]
        add("tasks", task, campaign, "judge")
        for (id_, _), model, original in zip(items, case.models, case.item_ids, strict=True):
            place = case.dataset_id, case.segment_id, model
            add("items", id_, campaign, task, *place, "test", None, self._shown.get(original), None)
        for order, given in enumerate(answers):
            shown, assignment = items[:: -1 if order else 1], new_id()
            self._position += 1
            ids = [id_ for id_, _ in shown]
            add("assignments", assignment, campaign, task, self._evaluator, self._position, ids, "done")
            for (item_id, item), answer in zip(shown, given, strict=True):
                row = new_id(), campaign, assignment, item_id, self._evaluator, 1, True, MODEL_LABELLED
                add("answers", *row, answer.model_dump_json(), None, now(), None)
                for part in self.campaign.protocol.score(item, answer):
                    add("measures", campaign, row[0], *part[:-1], to_json(part.detail))
        self.labelled.add((case.segment_id, case.models))

    def seal(self) -> None:
        self._staging.seal()

    def insert(self, db: Session) -> int | None:
        """Returns the import's id, if there is one by now."""
        if not self._staging.counts["answers"]:
            return self._import_id
        id_ = self._import_id or db.new_ids(1)[0]
        if not self._import_id:
            record = {"name": self._model, "sha256": self._work.signature, "format": "model judge"}
            db.insert("imports", [{"id": id_, "imported_at": now(), "target": self.campaign.name, **record}])
        self._staging.insert(db, id_)
        enrol_imported(db, id_)
        added = in_words({"judgment": db.value("SELECT count(*) FROM answers WHERE import_id = ?", id_)})
        db.run("UPDATE imports SET added = ? WHERE id = ?", added, id_)
        self._store_as_metric(db, id_)
        return id_

    def _store_as_metric(self, db: Session, import_id: int) -> None:
        name = db.value("SELECT metric FROM outside_scores WHERE import_id = ? LIMIT 1", import_id) or _unused(
            f"{self._model} as judge", db.column("SELECT DISTINCT lower(metric) FROM outside_scores")
        )
        measure = self.campaign.protocol.measures()[0]
        db.run("DELETE FROM outside_scores WHERE import_id = ?", import_id)
        db.run(
            """INSERT INTO outside_scores BY NAME
               SELECT segment_id, model, ? AS metric, ? + ? * sum(numerator) / sum(denominator) AS score,
                      ? AS higher_is_better, ? AS import_id
               FROM measure_facts WHERE campaign_id = ? AND evaluator_id = ? AND measure = ?
               GROUP BY segment_id, model HAVING sum(denominator) > 0""",
            name, measure.offset, measure.scale, measure.higher_is_better, import_id,
            self._staging.real(self.campaign.id), self._staging.real(self._evaluator), measure.parts,
        )  # fmt: skip
