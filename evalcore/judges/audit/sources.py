"""The judges that a campaign can be audited against: campaigns of a model's labels, and imported scores."""

from dataclasses import dataclass

import pandas as pd

from evalcore.errors import InvalidInput, NotFound, listing
from evalcore.metrics import imported
from evalcore.reports.scope import is_model_labelled
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session
from evalcore.text import fold

_LABELS = """
SELECT c.name, e.id, e.name, count(*) OVER (PARTITION BY c.id), j.campaign_id = $id
FROM evaluators e JOIN campaigns c ON c.id = e.campaign_id LEFT JOIN judges j ON j.import_id = e.import_id
WHERE e.id IN (SELECT evaluator_id FROM answers WHERE origin = 'model-labelled')
  AND c.id IN (SELECT campaign_id FROM items WHERE segment_id IN (SELECT segment_id FROM items WHERE campaign_id = $id))
ORDER BY 5 DESC NULLS LAST, c.id DESC, e.id
"""


@dataclass(frozen=True)
class Source:
    name: str
    labels: str | None = None  # the campaign that holds them, or None for a metric
    evaluator_id: int | None = None
    evaluator: str | None = None
    higher_is_better: bool = True  # of a metric


def sources(db: Session, campaign: Campaign) -> list[Source]:
    """The campaign's own judges come first."""
    if is_model_labelled(db, campaign):
        return []
    found = [
        Source(labels if count == 1 else f"{labels}: {name}", labels, id_, name)
        for labels, id_, name, count, _ in db.rows(_LABELS, id=campaign.id)
    ]
    datasets = db.column("SELECT dataset_id FROM campaign_datasets WHERE campaign_id = ?", campaign.id)
    copies = db.column("SELECT DISTINCT metric FROM outside_scores WHERE import_id IN (SELECT import_id FROM judges)")
    metrics = (metric for metric in imported.load(db, datasets).values() if metric.label not in copies)
    return found + [Source(metric.label, higher_is_better=metric.higher_is_better) for metric in metrics]


def choose(db: Session, campaign: Campaign, name: str | None) -> Source:
    """By its name in `judges`, or else by the model's own. Without a name, the first."""
    if not (known := sources(db, campaign)):
        raise InvalidInput(
            f"There is no judge to audit on '{campaign.name}'. An audit compares people's judgments with a model "
            "judge's on the same outputs. A manager can run a judge, or import its labels or scores."
        )
    names = ((source.name, source) for source in known), ((source.evaluator, source) for source in known)
    for own, source in (pair for pairs in names for pair in pairs):
        if name is None or (own and fold(own) == fold(name)):
            return source
    raise NotFound(f"There is no judge '{name}' here. Judges: {listing(source.name for source in known)}.")


def judges(store: Store, campaign: str) -> pd.DataFrame:
    """What `audit_judge` can set against a campaign's judgments."""
    with store.read() as db:
        found = sources(db, load_campaign(db, campaign))
    rows = [(source.name, "labels" if source.labels else "scores") for source in found]
    return pd.DataFrame(rows, columns=["judge", "kind"])
