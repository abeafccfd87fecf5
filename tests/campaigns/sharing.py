"""Rounds in which models repeat each other, and evaluators whose answers follow from the text alone."""

from random import Random
from unicodedata import normalize

import pandas as pd

from evalcore.campaigns.session.submitting import submit
from evalcore.campaigns.session.work import next_tasks
from evalcore.store.records import load_campaign, load_items
from tests.support import rows, sentence, table


def repeating(segments=12, models=("alpha", "beta", "gamma"), seed=0, **shape):
    """Each model gives one of two texts a segment."""
    found, rng = table(segments, models, **shape), Random(seed)
    return found.assign(output=[sentence(Random(f"{name}/{rng.randrange(2)}")) for name in found["segment"]])


def release(found, base, name, changed):
    """A model that differs from `base` in the segments `changed`."""
    own = found[found["model"] == base].assign(model=name)
    fresh = pd.Series([sentence(Random(f"{name}/{segment}")) for segment in own["segment"]], own.index)
    return own.assign(output=own["output"].mask(own["segment"].isin(changed), fresh))


def judge(project, campaign, harshness=0.0):
    """Finish a round. Equal texts get equal answers, whoever gives them."""
    with project.store.read() as db:
        found = load_campaign(db, campaign)
    query = "SELECT id, item_ids FROM assignments WHERE evaluator_id = ? AND state = 'open' ORDER BY position"
    for (evaluator,) in rows(project, "SELECT id FROM evaluators WHERE campaign_id = ? ORDER BY id", found.id):
        while next_tasks(project.store, evaluator) and (due := rows(project, query, evaluator)):
            with project.store.read() as db:
                items = load_items(db, [id_ for _, shown in due for id_ in shown])
            sent = [
                {"id": f"submission-{id_}", "assignment": id_, "seconds": 10 * len(shown)}
                | {"answers": _answers(found.protocol, [items[one] for one in shown], harshness)}
                for id_, shown in due
            ]
            assert {ack["status"] for ack in submit(project.store, evaluator, sent)} == {"saved"}


def _answers(protocol, items, harshness):
    texts = [normalize("NFC", item.output) for item in items]
    qualities = [0.4 + Random(text).random() / 2 - harshness for text in texts]
    if protocol.rates_outputs_singly:
        answers = [protocol.simulate([i], [q], Random(t))[0] for i, q, t in zip(items, qualities, texts, strict=True)]
    else:
        answers = protocol.simulate(items, [1000 * quality for quality in qualities], _Steady())
    return [answer.model_dump() for answer in answers]


class _Steady(Random):
    def gauss(self, mu=0.0, sigma=1.0):
        return mu


def scores(project, campaign, by=("model",)):
    found = project.report(campaign, by=list(by))
    return found.set_index(list(by))["score"].round(9).to_dict()
