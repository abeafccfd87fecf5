"""What each evaluator did, for paying them."""

import pandas as pd

from evalcore.campaigns.outcomes import outcomes
from evalcore.store.database import Store
from evalcore.store.records import load_campaign


def timesheet(store: Store, campaign: str) -> pd.DataFrame:
    """For payment: everything each person did, with practice, corrections and answers that came too late.

    `outcome` says how their part ended, and `code` which code they have earned: `completion`, `partial` or
    `screen_out`.
    `participant` is the name under which they joined through the open link.
    """
    with store.read() as db:
        found = load_campaign(db, campaign)
        table = db.frame(
            """WITH sent AS (
                   SELECT evaluator_id, assignment_id, bool_and(abandoned) AS skipped, sum(seconds) AS seconds,
                          min(submitted_at) AS first, max(submitted_at) AS last
                   FROM submissions WHERE campaign_id = $id GROUP BY ALL
               ), work AS (
                   SELECT s.*, len(a.item_ids) AS items FROM sent s JOIN assignments a ON a.id = s.assignment_id
                   WHERE a.campaign_id = $id
               )
               SELECT e.id, e.name AS evaluator, count(*) FILTER (w.items > 0) AS screens,
                      coalesce(sum(w.items) FILTER (NOT w.skipped), 0)::BIGINT AS items,
                      coalesce(sum(w.seconds), 0) / 60 AS active_minutes,
                      min(w.first) AS first_activity, max(w.last) AS last_activity,
                      any_value(coalesce(e.outside_name, e.name)) FILTER (e.joined) AS participant
               FROM evaluators e LEFT JOIN work w ON w.evaluator_id = e.id
               WHERE e.campaign_id = $id AND e.status NOT IN ('tester', 'key')
               GROUP BY e.id, e.name ORDER BY e.id""",
            id=found.id,
        )
        by_id = outcomes(db, found)
    ends = [by_id[id_] for id_ in table.pop("id")]
    table.insert(4, "finished", pd.Series([end.state == "finished" for end in ends], dtype=bool))
    return table.assign(
        outcome=pd.Series([end.state.replace("_", " ") for end in ends], dtype=object),
        code=pd.Series([end.earned for end in ends], dtype=object),
        excluded=pd.Series([end.excluded for end in ends], dtype=bool),
    )
