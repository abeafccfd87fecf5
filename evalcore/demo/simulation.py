"""Simulated evaluators. Their judgments take the ordinary path and are marked as simulated."""

from collections.abc import Callable
from random import Random
from statistics import fmean

from pydantic import BaseModel

from evalcore.campaigns.session.submitting import submit
from evalcore.campaigns.session.work import next_tasks
from evalcore.protocols.base import AnyProtocol, Item, Json
from evalcore.store.database import Store
from evalcore.store.records import load_campaign, load_items
from evalcore.store.session import among, from_json

# How good an evaluator finds a model's output, from 0 to 1. The model is None where no output is shown.
Opinion = Callable[[str | None, Random], float]


def simulate(
    store: Store, campaign: str, evaluator: str, opinion: Opinion = lambda model, rng: 0.7, *,
    screens: int | None = None, seconds: float = 25, ended_ago: float = 0, attentive: bool = True,
    answer: Callable[[Item, Random], BaseModel] | None = None,
) -> int:  # fmt: skip
    """Answer an evaluator's next `screens` (all, if None), and say how many there were.

    `answer` judges an item by its text, in place of an `opinion` of its model.
    """
    with store.read() as db:
        found = load_campaign(db, campaign)
        evaluator_id = db.value("SELECT id FROM evaluators WHERE campaign_id = ? AND name = ?", found.id, evaluator)
    rng, done = Random(f"{campaign}/{evaluator}"), 0
    while screens is None or done < screens:
        next_tasks(store, evaluator_id)  # leases, where the work is pooled
        with store.read() as db:
            query = """SELECT id, item_ids FROM assignments
                       WHERE evaluator_id = ? AND state = 'open' ORDER BY position LIMIT ?"""
            due = db.rows(query, evaluator_id, 1000 if screens is None else screens - done)
            ids = [item_id for _, shown in due for item_id in shown]
            items = load_items(db, ids)
            query = f"SELECT id, model, control, segment_id, expected FROM items WHERE {among('id', ids)}"
            hidden = {id_: rest for id_, *rest in db.rows(query)}
        if not due:
            break
        submissions: list[Json] = []
        for index, (assignment, shown) in enumerate(due):
            qualities = [_quality(opinion, rng, attentive, *hidden[id_]) for id_ in shown]
            if answer:
                answers = [answer(items[id_], rng) for id_ in shown]
            else:
                answers = _answers(found.protocol, {id_: items[id_] for id_ in shown}, qualities, rng, attentive)
            submissions.append(
                {
                    "id": f"simulated-{assignment}",
                    "assignment": assignment,
                    "answers": [one.model_dump() for one in answers],
                    "seconds": seconds * rng.lognormvariate(0, 0.3) * max(1, len(shown)),
                    "age": ended_ago + (len(due) - 1 - index) * seconds * max(1, len(shown)),
                }
            )
        if refused := [
            ack for ack in submit(store, evaluator_id, submissions, "simulated") if ack["status"] != "saved"
        ]:
            raise RuntimeError(refused[0]["reason"])
        done += len(due)
    return done


def _answers(
    protocol: AnyProtocol, items: dict[int, Item], qualities: list[float], rng: Random, attentive: bool
) -> list[BaseModel]:
    if items and not protocol.rates_outputs_singly:
        return protocol.simulate(list(items.values()), qualities, rng)
    # Attentive evaluators often notice the same things in an output, which gives them some agreement.
    return [
        protocol.simulate([item], [quality], Random(id_) if attentive and rng.random() < 0.7 else rng)[0]
        for (id_, item), quality in zip(items.items(), qualities, strict=True)
    ]


def _quality(
    opinion: Opinion,
    rng: Random,
    attentive: bool,
    model: str | None,
    control: str | None,
    segment: int | None,
    expected: str | None,
) -> float:
    if attentive and segment is None and expected:  # a calibration pair
        return fmean(from_json(expected).values()) / 100
    quality = opinion(model, rng)
    if attentive:
        # Some segments are hard for every model, and an attentive evaluator notices damage.
        quality += Random(segment or 0).gauss(0, 0.1) - 0.35 * (control == "damaged")
    return min(1, max(0, quality))
