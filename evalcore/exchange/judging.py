"""Turns a file's judgments into the rows that collected ones have, scored by the same protocol."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from evalcore import protocols
from evalcore.campaigns.assignment.ledger import has_plan
from evalcore.errors import InvalidInput
from evalcore.exchange.merging import Merge
from evalcore.formats.bundle import Bundle, Judgment
from evalcore.protocols.base import AnyProtocol, Item, Json
from evalcore.protocols.settings import parse
from evalcore.protocols.tables import Judged, tables
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session, to_json

MODEL_LABELLED = "model-labelled"
ORIGINS = ("imported", MODEL_LABELLED)
# Dataset, segment, model, purpose, control, texts and set-up: the columns of `items` that tell two apart.
_ItemKey = tuple[Any, ...]
_REMEMBERED = 20_000


def protocol_of(preset: str | None) -> str | None:
    return protocols.from_preset(preset).name if preset else None


def choose_protocol(bundle: Bundle, preset: str | None, settings: Mapping[str, Any]) -> tuple[str, AnyProtocol]:
    """The user's preset and settings come first, then the file's own, then what its answers need."""
    table = tables()[bundle.protocol or ""]
    answers = [judged.answer for judgment in bundle.judgments for judged in judgment.judged]
    own = bundle.settings if preset in (None, bundle.preset) else {}
    preset = preset or bundle.preset or table.preset(answers)
    protocol = protocols.from_preset(preset, {**own, **settings})
    if protocol.name != bundle.protocol:
        raise InvalidInput(f"It holds {bundle.protocol} judgments, and '{preset}' is a preset of {protocol.name}.")
    needed = table.settings(answers, protocol.settings.model_dump())
    return preset, protocols.from_preset(preset, {**own, **needed, **settings})


def imported_campaign(db: Session, name: str) -> Campaign | None:
    """The campaign that more judgments may join. Collected ones are never mixed with those of a file."""
    found = load_campaign(db, name) if db.value("SELECT 1 FROM campaigns WHERE name = ?", name) else None
    if found and has_plan(db, found):
        raise InvalidInput(
            f"The campaign '{name}' is run in Evalcore, so a file cannot add to it. Choose another name."
        )
    return found


class Judging:
    def __init__(self, db: Session, bundle: Bundle, merge: Merge, campaign: Campaign, origin: str) -> None:
        self.bundle, self.merge, self.staging, self.campaign, self.origin = (
            bundle,
            merge,
            merge.staging,
            campaign,
            origin,
        )
        self.evaluators: dict[str, int] = {}
        self.positions: Counter[int] = Counter()
        self.tasks: dict[frozenset[_ItemKey], tuple[int, dict[_ItemKey, int]]] = {}
        # By evaluator and task: the answers of earlier files, which this one may hold again.
        self.earlier: dict[tuple[int, int], list[dict[int, str]]] = defaultdict(list)
        self.by_model = {(j.origin or origin) == MODEL_LABELLED for j in bundle.judgments}
        used = self._load(db) if campaign.id > 0 else self._create()
        if len(self.by_model) > 1:
            raise InvalidInput("A model's labels and people's judgments never share a campaign. Import them apart.")
        for id_ in dict.fromkeys(dataset.id for dataset in merge.datasets.values() if dataset.id not in used):
            self.staging.add("campaign_datasets", campaign.id, id_)
        numbered, bundle.judgments = [(j.row or 0, j) for j in bundle.judgments], []
        # Outputs are judged again and again, and ratings have few different answers.
        self._screens: dict[object, tuple[int, list[int], list[Item]]] = {}
        self._answers: dict[str, tuple[BaseModel, str]] = {}
        self._originals: dict[object, int] = {}
        for judgment in bundle.file.drain(numbered, "Scoring"):
            for remembered in (self._screens, self._answers):
                if len(remembered) > _REMEMBERED:
                    remembered.clear()
            self._add(judgment)
        self._describe_evaluators(db)

    def _describe_evaluators(self, db: Session) -> None:
        query = """SELECT evaluator_id, attribute, value FROM evaluator_attributes
                   WHERE evaluator_id IN (SELECT id FROM evaluators WHERE campaign_id = ?)"""
        known = {(id_, attribute): value for id_, attribute, value in db.rows(query, self.campaign.id)}
        for name, id_ in self.evaluators.items():
            for attribute, value in self.bundle.evaluator_attributes.get(name, {}).items():
                if (id_, attribute) not in known:
                    self.staging.add("evaluator_attributes", id_, attribute, value)
                elif known[id_, attribute] != value:
                    self.bundle.unread.append(f"the {attribute} '{value}' of {name}, who already has another")

    def _create(self) -> list[int]:
        c = self.campaign
        settings = c.protocol.settings.model_dump_json()
        self.staging.add("campaigns", c.id, c.name, c.protocol.name, c.preset, settings, c.state, c.created_at)
        return []

    def _load(self, db: Session) -> list[int]:
        id_ = self.campaign.id
        # Someone who was renamed here still has their old name in the file.
        known = db.rows("SELECT name, outside_name, id FROM evaluators WHERE campaign_id = ?", id_)
        self.evaluators = {row[0]: row[2] for row in known} | {row[1]: row[2] for row in known if row[1]}
        query = "SELECT evaluator_id, max(position) FROM assignments WHERE campaign_id = ? GROUP BY ALL"
        self.positions.update(dict(db.rows(query, id_)))
        query = """SELECT task_id, list(((dataset_id, segment_id, model, purpose, control, texts, setup), id))
                   FROM items WHERE campaign_id = ? GROUP BY ALL"""
        for task_id, items in db.rows(query, id_):
            self.tasks[frozenset(key for key, _ in items)] = task_id, dict(items)
        query = """SELECT a.evaluator_id, s.task_id, list((a.item_id, a.answer))
                   FROM answers a JOIN assignments s ON s.id = a.assignment_id
                   WHERE a.campaign_id = ? GROUP BY s.id, a.evaluator_id, s.task_id"""
        for evaluator_id, task_id, answers in db.rows(query, id_):
            self.earlier[evaluator_id, task_id].append(dict(answers))
        query = "SELECT DISTINCT origin = ? FROM answers WHERE campaign_id = ?"
        self.by_model.update(db.column(query, MODEL_LABELLED, id_))
        return db.column("SELECT dataset_id FROM campaign_datasets WHERE campaign_id = ?", id_)

    def _add(self, judgment: Judgment) -> None:
        add, new_id, protocol = self.staging.add, self.staging.new_id, self.campaign.protocol
        campaign_id, evaluator_id = self.campaign.id, self._evaluator(judgment.evaluator)
        task_id, item_ids, items = self._shown(judgment)
        answers = [self._checked(judged.answer) for judged in judgment.judged]
        stored = {id_: text for id_, (_, text) in zip(item_ids, answers, strict=True)}
        if self._is_known(judgment, self.earlier.get((evaluator_id, task_id)), stored):
            return
        assignment_id, origin = new_id(), judgment.origin or self.origin
        position = self.positions[evaluator_id] = self.positions[evaluator_id] + 1
        add("assignments", assignment_id, campaign_id, task_id, evaluator_id, position, item_ids, "done")
        for side, (item_id, item, (answer, text)) in enumerate(zip(item_ids, items, answers, strict=True)):
            id_ = new_id()
            # A row that was edited, or that comes from another export, is no copy.
            act = judgment.shared, evaluator_id, judgment.segment, judgment.submitted_at, side, text
            original = self._originals.setdefault(act, id_) if judgment.shared else id_
            add(
                "answers", id_, campaign_id, assignment_id, item_id, evaluator_id, 1, True, origin,
                text, judgment.seconds, judgment.submitted_at, None if original == id_ else original,
            )  # fmt: skip
            for part in protocol.score(item, answer):
                add("measures", campaign_id, id_, *part[:-1], to_json(part.detail))

    def _is_known(self, judgment: Judgment, earlier: list[dict[int, str]] | None, stored: dict[int, str]) -> bool:
        if not earlier:
            return False
        if stored in earlier:
            earlier.remove(stored)
            return True
        if not self.bundle.rates_twice:
            raise InvalidInput(
                f"'{self.campaign.name}' already has a different answer from {judgment.evaluator} for this output. "
                "If this file is a correction, undo the earlier import first. Otherwise choose another campaign."
            )
        return False

    def _evaluator(self, name: str) -> int:
        if name not in self.evaluators:
            self.evaluators[name] = self.staging.new_id()
            self.staging.add("evaluators", self.evaluators[name], self.campaign.id, name)
        return self.evaluators[name]

    def _checked(self, answer: Json) -> tuple[BaseModel, str]:
        """And as it is stored."""
        if not (found := self._answers.get(key := repr(answer))):
            checked = parse(self.campaign.protocol.answer_type, answer, "This answer cannot be used")
            found = self._answers[key] = checked, checked.model_dump_json()
        return found

    def _shown(self, j: Judgment) -> tuple[int, list[int], list[Item]]:
        """The task, its items' ids and their texts."""
        is_usual = j.texts is None and len(j.judged) == 1 and (j.judged[0].setup, j.judged[0].control) == (None, None)
        key = (j.part, j.segment, j.purpose, j.control, j.judged[0].model) if is_usual else None
        if not (found := key and self._screens.get(key)):
            found = self._screens[key] = *self._task(j), [self._item(j, one) for one in j.judged]
        return found

    def _task(self, j: Judgment) -> tuple[int, list[int]]:
        place = self.merge.datasets[j.part].id, j.segment.id if j.segment else None
        keys = []
        for one in j.judged:
            texts = {"output": one.output} if one.control == "damaged" else j.texts
            keys.append((*place, one.model, j.purpose, one.control or j.control, to_json(texts), to_json(one.setup)))
        task = self.tasks.get(shown := frozenset(keys))
        if task is None:
            task = self.tasks[shown] = self.staging.new_id(), {key: self.staging.new_id() for key in keys}
            self.staging.add("tasks", task[0], self.campaign.id, "judge")
            for key, id_ in task[1].items():
                self.staging.add("items", id_, self.campaign.id, task[0], *key)
        return task[0], [task[1][key] for key in keys]

    def _item(self, judgment: Judgment, judged: Judged) -> Item:
        """As the view `item_texts` will give it, so that rescoring changes nothing."""
        segment, texts = judgment.segment, judgment.texts or {}
        output = texts.get("output")
        if output is None and segment and judged.model is not None:
            output = segment.outputs.get(judged.model)
        source = texts.get("source") or (segment.source if segment else None)
        references = segment.references if segment else []
        language = self.merge.datasets[judgment.part].language
        return Item(language, source, references, output, setup=judged.setup or {})
