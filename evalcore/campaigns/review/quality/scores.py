"""Each judgment's own score, which is what evaluators are compared on."""

import numpy as np
import pandas as pd

from evalcore.protocols.base import AnyProtocol, Measure
from evalcore.reports.facts import facts
from evalcore.reports.scope import Scope
from evalcore.store.cache import cached, lasting
from evalcore.store.database import Store
from evalcore.store.records import Campaign


def raw_measures(protocol: AnyProtocol) -> list[Measure]:
    """The measures that a single judgment has: neither standardised, nor a slice or a rescaling of another."""
    by_parts: dict[str, Measure] = {}
    for measure in protocol.measures():
        if not measure.standardised and not measure.error_group:
            by_parts.setdefault(measure.parts, measure)
    return list(by_parts.values())


@cached
def judgment_scores(store: Store, campaign: Campaign, measure: Measure) -> pd.DataFrame:
    """In the order shown. Of every purpose, and of excluded evaluators too, as an exclusion may be reconsidered."""
    found = facts(store, Scope((campaign,), ()), measure.parts)
    own = found.columns
    rows = np.flatnonzero(own["own"] & (own["denominator"] > 0))
    rows = rows[np.argsort(own["assignment_id"][rows], kind="stable")]
    table = found.frame(rows, ["evaluator", "assignment_id", "item_id"]).reset_index(drop=True)
    items = _items(store, campaign.id, measure.name)
    places = items.index.get_indexer(pd.Index(table["item_id"]))
    return table.assign(
        evaluator=table["evaluator"].cat.reorder_categories(sorted(table["evaluator"].cat.categories)),
        **{name: items[name].array.take(places) for name in items.columns},
        counted=(own["scorable"] & ~own["excluded"])[rows],
        score=measure.value(own["numerator"][rows], own["denominator"][rows]),
    )


@lasting
def _items(store: Store, campaign_id: int, measure: str) -> pd.DataFrame:
    with store.read() as db:
        return db.compact(
            """SELECT item_id, dataset_id, document, segment_id::DOUBLE AS segment_id, coalesce(model, '') AS model,
                      purpose, control,
                      CASE WHEN purpose = 'calibration' THEN try_cast(expected ->> $pointer AS DOUBLE) END AS expected
               FROM item_facts WHERE campaign_id = $id ORDER BY document, item_id""",
            id=campaign_id,
            pointer="/" + measure.replace("~", "~0").replace("/", "~1"),
        ).set_index("item_id")
