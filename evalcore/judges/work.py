"""What a judge is asked about a campaign, and what it has answered so far."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any, NamedTuple

from evalcore.campaigns.session.context import neighbours
from evalcore.errors import InvalidInput
from evalcore.judges import prompts
from evalcore.judges.replies import MALFORMED, REJECTED, Reply, Unusable, as_object
from evalcore.judges.rubrics import rubric_of
from evalcore.protocols.base import Item
from evalcore.protocols.settings import parse
from evalcore.reports.scope import is_model_labelled
from evalcore.store.records import Campaign, load_items
from evalcore.store.session import Session
from evalcore.text import fold

# Whole segments, in a seeded random order. Those that people have judged come first, so that a trial can be audited.
_CASES = """
SELECT DISTINCT ON (segment_id, models) * FROM (
    SELECT segment_id, any_value(dataset_id), list(model ORDER BY model) AS models, list(i.id ORDER BY model) AS ids
    FROM items i WHERE campaign_id = $id AND purpose = 'test' AND segment_id IS NOT NULL AND model IS NOT NULL
    AND NOT EXISTS (FROM exclusions x WHERE x.campaign_id = $id AND x.segment_id = i.segment_id AND lifted_at IS NULL)
    GROUP BY segment_id, {screen})
ORDER BY segment_id NOT IN (SELECT segment_id FROM judgment_facts
                            WHERE campaign_id = $id AND counted AND segment_id IS NOT NULL),
         md5($seed || ':' || segment_id), models, ids
"""


def _hash(*parts: str) -> str:
    return sha256(json.dumps(parts).encode()).hexdigest()[:32]


class Request(NamedTuple):
    key: str
    texts: str


@dataclass(frozen=True, slots=True)
class Case:
    """One output, or one pair. A pair has a request for each order, and none if its two texts are the same."""

    segment_id: int
    dataset_id: int
    models: tuple[str, ...]
    item_ids: tuple[int, ...]
    items: tuple[Item, ...]
    requests: tuple[Request, ...]


class Work:
    def __init__(self, db: Session, campaign: Campaign, endpoint: str, model: str) -> None:
        if is_model_labelled(db, campaign):
            raise InvalidInput(f"'{campaign.name}' holds a model's labels. Name the campaign that people judge.")
        self.campaign, self.rubric = campaign, rubric_of(campaign.protocol)
        self.prompt = prompts.instructions(self.rubric)
        self.signature = _hash(endpoint, model, self.prompt)
        self.cases = list(self._cases(db))
        if not self.cases:
            raise InvalidInput(f"'{campaign.name}' has no outputs with texts to judge.")
        query = """SELECT request, text, problem, input_tokens, output_tokens FROM judge_replies WHERE signature = ?
                   ORDER BY problem IS DISTINCT FROM ?, received_at"""
        self.replies = {row[0]: Reply(*row) for row in db.rows(query, self.signature, REJECTED)}

    def _cases(self, db: Session) -> Iterator[Case]:
        settings, width = self.campaign.protocol.settings, len(self.rubric.outputs)
        query = _CASES.format(screen="i.id" if width == 1 else "task_id")
        rows = db.rows(query, id=self.campaign.id, seed=str(settings.seed))
        ids = [id_ for row in rows for id_ in row[-1]]
        texts, contexts = load_items(db, ids), neighbours(db, 0, ids, settings.context)
        for segment_id, dataset_id, models, item_ids in rows:
            # What was suggested to people is no part of what the judge is shown.
            items = tuple(replace(texts[id_], setup={}) for id_ in item_ids)
            if len(items) != width or any(item.output is None for item in items):
                continue
            around = [contexts.get(id_) for id_ in item_ids]
            orders = [prompts.texts(self.rubric, items[::step], around[::step]) for step in (1, -1)[:width]]
            requests = tuple(Request(_hash(self.signature, one), one) for one in orders if len({*orders}) == width)
            yield Case(segment_id, dataset_id, tuple(models), tuple(item_ids), items, requests)

    def due(self, limit: int | None, retry: bool) -> list[list[Request]]:
        """The requests that are still to be sent, for up to `limit` distinct outputs or pairs."""
        if limit is not None and limit < 1:
            raise InvalidInput("The limit must be 1 or more.")
        due: dict[frozenset[Request], list[Request]] = {}
        for case in self.cases:
            wanted = [one for order, one in enumerate(case.requests) if self._is_due(case, order, retry)]
            if wanted:
                due.setdefault(frozenset(case.requests), wanted)
        # What failed before comes last, or it would use up every limit.
        return sorted(due.values(), key=lambda wanted: wanted[0].key in self.replies)[:limit]

    def _is_due(self, case: Case, order: int, retry: bool) -> bool:
        reply = self.replies.get(case.requests[order].key)
        if reply is None or reply.problem == REJECTED:
            return True
        try:
            return retry and not self.answers(case, order)
        except Unusable:
            return True

    def is_answered(self, case: Case) -> bool:
        return all(request.key in self.replies for request in case.requests)

    def answers(self, case: Case, order: int) -> list[Any]:
        """As the protocol stores them, for the items in the order sent. Raises `Unusable`."""
        protocol, items = self.campaign.protocol, case.items[:: -1 if order else 1]
        if not case.requests:
            return list(protocol.tie(items))
        given = as_object(self.replies[case.requests[order].key])
        try:
            answers = [parse(protocol.answer_type, one, "The answer") for one in self.rubric.answers(given, items)]
            return list(protocol.check(items, answers))
        except InvalidInput as error:
            raise Unusable(MALFORMED, str(error)) from None


def checked_model(model: str) -> str:
    if not fold(model) or len(model) > 200 or not model.isprintable():
        raise InvalidInput("Name the model as its endpoint knows it, in up to 200 characters.")
    return model.strip()
