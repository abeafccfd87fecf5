"""Keeps work away from people who cannot sign in to do it."""

from evalcore.campaigns.assignment.ledger import has_plan
from evalcore.campaigns.assignment.reconcile import Scope
from evalcore.campaigns.changes import team
from evalcore.store.records import load_campaign
from evalcore.store.session import Session


def follow(db: Session, *, person_id: int | None = None, campaign_id: int | None = None) -> dict[int, Scope]:
    """Take such evaluators off their campaigns, and put back those who can sign in again.

    Returns the campaigns that must now be reconciled. One that has ended keeps its team, and with it the record of who
    earned what, unless it is opened again.
    """
    rows = db.rows(
        """SELECT e.id, c.id,
                  p.status = 'active' AND EXISTS (FROM links WHERE person_id = p.id AND revoked_at IS NULL) AS reachable
           FROM evaluators e JOIN people p ON p.id = e.person_id JOIN campaigns c ON c.id = e.campaign_id
           WHERE p.id = coalesce(?, p.id) AND c.id = coalesce(?, c.id) AND e.import_id IS NULL
             AND if(reachable, e.suspended, e.status IN ('active', 'candidate') AND c.state IN ('open', 'paused'))
           ORDER BY reachable, e.id""",
        person_id,
        campaign_id,
    )
    touched = {}
    for evaluator_id, id_, reachable in rows:
        campaign = load_campaign(db, id_)
        if has_plan(db, campaign):
            db.run("UPDATE evaluators SET suspended = ? WHERE id = ?", not reachable, evaluator_id)
            if reachable:
                team.reinstate(db, campaign, [evaluator_id])
            else:
                team.set_status(db, [evaluator_id], "left")
            touched[id_] = Scope(rebalance=reachable)
    return touched
