"""Each judgment's own score, which is what evaluators are compared on."""

import pandas as pd

from evalcore.protocols.base import AnyProtocol, Measure
from evalcore.store.records import Campaign
from evalcore.store.session import Session


def raw_measures(protocol: AnyProtocol) -> list[Measure]:
    """The measures that a single judgment has: neither standardised nor a slice of another."""
    return [m for m in protocol.measures() if not m.standardised and not m.error_group]


def judgment_scores(db: Session, campaign: Campaign, measure: Measure) -> pd.DataFrame:
    """Of every purpose, and of excluded evaluators too, since an exclusion may need to be reconsidered."""
    return db.frame(
        """WITH sums AS (
               SELECT answer_id, sum(numerator) / nullif(sum(denominator), 0) AS ratio FROM measures
               WHERE campaign_id = $id AND measure = $parts GROUP BY answer_id
           )
           SELECT evaluator, assignment_id, item_id, segment_id, coalesce(model, '') AS model, purpose, control,
                  counted, $offset + $scale * ratio AS score,
                  CASE WHEN purpose = 'calibration' THEN try_cast(expected ->> $pointer AS DOUBLE) END AS expected
           FROM judgment_facts JOIN sums USING (answer_id)
           WHERE campaign_id = $id AND NOT tester AND ratio IS NOT NULL ORDER BY answer_id""",
        id=campaign.id,
        parts=measure.parts,
        offset=measure.offset,
        scale=measure.scale,
        pointer="/" + measure.name.replace("~", "~0").replace("/", "~1"),
    )
