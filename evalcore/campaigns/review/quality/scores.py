"""Each judgment's own score, which is what evaluators are compared on."""

import pandas as pd

from evalcore.protocols.base import AnyProtocol, Measure
from evalcore.store.records import Campaign
from evalcore.store.session import Session


def raw_measures(protocol: AnyProtocol) -> list[Measure]:
    """The measures that a single judgment has: neither standardised, nor a slice or a rescaling of another."""
    by_parts: dict[str, Measure] = {}
    for measure in protocol.measures():
        if not measure.standardised and not measure.error_group:
            by_parts.setdefault(measure.parts, measure)
    return list(by_parts.values())


def judgment_scores(db: Session, campaign: Campaign, measure: Measure) -> pd.DataFrame:
    """In the order shown. Of every purpose, and of excluded evaluators too, as an exclusion may be reconsidered."""
    sums = db.frame(
        """WITH sums AS (
               SELECT answer_id, sum(numerator) AS numerator, sum(denominator) AS denominator FROM measures
               WHERE campaign_id = $id AND measure = $parts GROUP BY answer_id
           )
           SELECT evaluator, assignment_id, item_id, dataset_id, document, segment_id,
                  coalesce(model, '') AS model, purpose, control,
                  counted, numerator, denominator,
                  CASE WHEN purpose = 'calibration' THEN try_cast(expected ->> $pointer AS DOUBLE) END AS expected
           FROM judgment_facts JOIN sums USING (answer_id)
           WHERE campaign_id = $id AND own AND NOT tester AND denominator > 0 ORDER BY assignment_id, answer_id""",
        id=campaign.id,
        parts=measure.parts,
        pointer="/" + measure.name.replace("~", "~0").replace("/", "~1"),
    )
    sums["score"] = measure.value(sums.pop("numerator"), sums.pop("denominator"))
    return sums
