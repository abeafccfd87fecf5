"""Turns a file's judgments into the rows that collected ones have, scored by the same protocol."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import BaseModel

from evalcore import protocols
from evalcore.campaigns.assignment.ledger import has_plan
from evalcore.errors import InvalidInput
from evalcore.exchange.merging import Merge
from evalcore.formats.bundle import Bundle, Judgment
from evalcore.formats.coded import Places, firsts, groups, runs, starts_of, turns
from evalcore.formats.occasions import Occasions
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
_BATCH = 50_000  # judgments


def protocol_of(preset: str | None) -> str | None:
    return protocols.from_preset(preset).name if preset else None


def choose_protocol(bundle: Bundle, preset: str | None, settings: Mapping[str, Any]) -> tuple[str, AnyProtocol]:
    """The user's preset and settings come first, then the file's own, then what its answers need."""
    table = tables()[bundle.protocol or ""]
    examples = [[judged.answer for judged in judgment.judged] for judgment in bundle.judgments]
    answers = list(chain.from_iterable(map(examples.__getitem__, bundle.occasions.answered.tolist())))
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
        self.by_model = {(own or origin) == MODEL_LABELLED for own in bundle.occasions.origins.distinct()}
        used = self._load(db) if campaign.id > 0 else self._create()
        if len(self.by_model) > 1:
            raise InvalidInput("A model's labels and people's judgments never share a campaign. Import them apart.")
        for id_ in dict.fromkeys(dataset.id for dataset in merge.datasets.values() if dataset.id not in used):
            self.staging.add("campaign_datasets", campaign.id, id_)
        self._answers: dict[str, tuple[BaseModel, str]] = {}
        self._originals: dict[object, int] = {}
        self._lay_out(bundle.occasions.shown)
        occasions = self._new(bundle.occasions)
        for start in range(0, len(occasions), _BATCH):
            batch = occasions.take(np.arange(start, min(start + _BATCH, len(occasions))))
            self._add(batch, start, len(occasions))
        bundle.judgments = []
        del bundle.occasions
        if any(bundle.evaluator_attributes.values()):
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

    def _lay_out(self, shown: Places) -> None:
        """Finds the task and the items of each example that gives a screen."""
        examples, places = self.bundle.judgments, np.unique(shown).tolist()
        self._task_ids, self._sides, item_ids = np.zeros(len(examples), np.int64), np.zeros(len(examples), np.int64), []
        for place in self.bundle.file.walk([(examples[place].row or 0, place) for place in places], "Checking"):
            self._task_ids[place], own = self._task(examples[place])
            self._sides[place] = len(own)
            item_ids += own
        self._item_ids, self._first_items = np.array(item_ids, np.int64), starts_of(self._sides)
        self.tasks.clear()

    def _new(self, occasions: Occasions) -> Occasions:
        """Without those that an earlier file brought."""
        if not self.earlier:
            return occasions
        is_new = np.ones(len(occasions), bool)
        rows = zip(occasions.evaluators, occasions.shown.tolist(), occasions.answered.tolist(), strict=True)
        for place, (evaluator, shown, answered) in enumerate(rows):
            if earlier := self.earlier.get((self.evaluators.get(evaluator, 0), self._task_ids[shown])):
                self.bundle.file.row = int(occasions.rows[place])
                texts = [self._checked(judged.answer)[1] for judged in self.bundle.judgments[answered].judged]
                item_ids = self._item_ids[self._first_items[shown] :][: len(texts)].tolist()
                is_new[place] = not self._is_known(evaluator, earlier, dict(zip(item_ids, texts, strict=True)))
        self.bundle.file.row = None
        return occasions.take(np.flatnonzero(is_new))

    def _is_known(self, evaluator: str, earlier: list[dict[int, str]], stored: dict[int, str]) -> bool:
        if stored in earlier:
            earlier.remove(stored)
            return True
        if not self.bundle.rates_twice:
            raise InvalidInput(
                f"'{self.campaign.name}' already has a different answer from {evaluator} for this output. "
                "If this file is a correction, undo the earlier import first. Otherwise choose another campaign."
            )
        return False

    def _add(self, batch: Occasions, done: int, total: int) -> None:
        """An assignment for each judgment, an answer for each of its items, and that answer's measures."""
        staging, campaign_id, people = self.staging, self.campaign.id, batch.evaluators
        known = np.array([self._evaluator(name) for name in people.distinct()])
        positions = np.array([self.positions[id_] for id_ in known.tolist()])[people.codes]
        evaluator_ids = known[people.codes]
        positions += turns(groups(evaluator_ids)) + 1  # two names may be one evaluator's
        self.positions.update(evaluator_ids.tolist())
        sides = self._sides[batch.shown]
        item_ids = self._item_ids[runs(self._first_items[batch.shown], sides)]
        listed = pa.ListArray.from_arrays(np.r_[0, sides.cumsum()], item_ids)
        assignment_ids, task_ids = staging.new_ids(len(batch)), self._task_ids[batch.shown]
        staging.extend("assignments", assignment_ids, campaign_id, task_ids, evaluator_ids, positions, listed, "done")

        kinds, examples = pd.factorize(batch.answered)
        texts, counts, parts = self._scored(examples, done, total)
        own = runs(starts_of(sides[firsts(kinds)])[kinds], sides)  # each answer's place among the different ones
        of = np.arange(len(batch)).repeat(sides)
        ids, answers = staging.new_ids(len(own)), texts.take(own)
        origins = pa.array([origin or self.origin for origin in batch.origins.distinct()]).take(batch.origins.codes[of])
        staging.extend(
            "answers", ids, campaign_id, assignment_ids[of], item_ids, evaluator_ids[of], 1, True, origins, answers,
            batch.seconds.take(of), batch.submitted_at.take(of), self._copied(batch, of, ids, answers),
        )  # fmt: skip
        if len(rows := runs(starts_of(counts)[own], counts[own])):
            staging.extend("measures", campaign_id, ids.repeat(counts[own]), *(cells.take(rows) for cells in parts))

    def _scored(self, examples: Places, done: int, total: int) -> tuple[pa.Array, NDArray[Any], list[pa.Array]]:
        """These examples' answers as they are stored, how many parts each has, and the parts by column."""
        file, score = self.bundle.file, self.campaign.protocol.score
        texts, counts = [], []
        parts: list[tuple[object, ...]] = []
        for place, judgment in enumerate(map(self.bundle.judgments.__getitem__, examples.tolist())):
            if not place % 10_000:
                file.progress((done + place) / total, f"Scoring {file.name}")
            file.row = judgment.row
            for judged in judgment.judged:
                answer, text = self._checked(judged.answer)
                own = [(*part[:-1], to_json(part.detail)) for part in score(self._item(judgment, judged), answer)]
                texts.append(text)
                counts.append(len(own))
                parts += own
        file.row = None
        return pa.array(texts), np.array(counts), [pa.array(cells) for cells in zip(*parts, strict=True)]

    def _copied(self, batch: Occasions, of: Places, ids: Places, answers: pa.Array) -> pa.Array:
        """For each answer, the earlier one that it only repeats. `of` gives each one's judgment."""
        originals, rows = ids.copy(), np.flatnonzero(batch.shared.where(bool)[of])
        own = batch.take(of[rows])
        segments = (self.bundle.judgments[place].segment for place in own.shown.tolist())
        evaluators, sides = map(self._evaluator, own.evaluators), turns(of)[rows].tolist()
        # A row that was edited, or that comes from another export, is no copy.
        acts = zip(
            own.shared, evaluators, segments, own.submitted_at.tolist(), sides, answers.take(rows).tolist(), strict=True
        )
        originals[rows] = list(map(self._originals.setdefault, acts, ids[rows].tolist()))
        return pa.array(originals, mask=originals == ids)

    def _evaluator(self, name: str) -> int:
        if name not in self.evaluators:
            self.evaluators[name] = self.staging.new_id()
            self.staging.add("evaluators", self.evaluators[name], self.campaign.id, name)
        return self.evaluators[name]

    def _checked(self, answer: Json) -> tuple[BaseModel, str]:
        """And as it is stored."""
        if not (found := self._answers.get(key := repr(answer))):
            if len(self._answers) > _REMEMBERED:
                self._answers.clear()
            checked = parse(self.campaign.protocol.answer_type, answer, "This answer cannot be used")
            found = self._answers[key] = checked, checked.model_dump_json()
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
