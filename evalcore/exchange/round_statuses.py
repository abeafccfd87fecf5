"""Whether an imported campaign is of an unfinished or adaptive round, going by the imports that it now has."""

from evalcore.formats.record import strictest
from evalcore.store.session import Session

_SINCE_THE_LAST_WHOLE = """
SELECT c.id, c.round_status, list(r.status) FROM campaigns c
LEFT JOIN (FROM import_rounds
           QUALIFY import_id >= coalesce(max(import_id) FILTER (is_whole) OVER (PARTITION BY campaign_id), 0)) r
       ON r.campaign_id = c.id
GROUP BY ALL"""


def update(db: Session) -> None:
    """Call this after any change to `import_rounds`."""
    for campaign_id, before, statuses in db.rows(_SINCE_THE_LAST_WHOLE):
        if (status := strictest(statuses)) != before:
            db.run("UPDATE campaigns SET round_status = ? WHERE id = ?", status, campaign_id)
