"""One person's work and quality, campaign by campaign."""

import pandas as pd

from evalcore.campaigns.outcomes import outcome
from evalcore.campaigns.review.quality.evaluators import evaluator_quality
from evalcore.people.records import find_person
from evalcore.store.database import Store
from evalcore.store.records import load_campaign

_QUALITY = ["harshness", "correlation", "damage_test", "flags"]


def person_history(store: Store, person: str) -> pd.DataFrame:
    """Each campaign that a person took part in, oldest first, with their work, its pay and the checks on it.

    `pay` is their active time at their present rate. Harshness is in each campaign's own units.
    """
    with store.read() as db:
        found = find_person(db, person)
        table = db.frame(
            """WITH own AS (SELECT id FROM evaluators WHERE person_id = $person)
               SELECT c.name AS campaign, c.protocol, c.created_at AS started, e.name AS evaluator, e.id,
                      coalesce(sent.seconds, given.seconds, 0) / 3600 AS active_hours,
                      active_hours * $rate::DOUBLE AS pay
               FROM evaluators e JOIN campaigns c ON c.id = e.campaign_id
               LEFT JOIN (SELECT evaluator_id, sum(seconds) AS seconds FROM submissions
                          WHERE evaluator_id IN (FROM own) GROUP BY ALL) sent ON sent.evaluator_id = e.id
               LEFT JOIN (SELECT evaluator_id, sum(seconds) AS seconds FROM answers
                          WHERE evaluator_id IN (FROM own) AND latest GROUP BY ALL) given ON given.evaluator_id = e.id
               WHERE e.person_id = $person ORDER BY c.id""",
            person=found.id,
            rate=found.pay_rate,
        )
        parts = zip(table["campaign"], table["id"].tolist(), strict=True)
        ends = [outcome(db, load_campaign(db, campaign), id_) for campaign, id_ in parts]
    table["outcome"] = ["excluded" if end.excluded else end.state.replace("_", " ") for end in ends]
    checks = pd.DataFrame(
        [
            evaluator_quality(store, campaign).set_index("evaluator").loc[name]
            for campaign, name in zip(table["campaign"], table["evaluator"], strict=True)
        ],
        columns=["judgments", *_QUALITY],
    )
    table = table.join(checks.reset_index(drop=True).infer_objects())
    return table[["campaign", "protocol", "started", "outcome", "judgments", "active_hours", "pay", *_QUALITY]]
