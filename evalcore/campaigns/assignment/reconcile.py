"""Brings what evaluators hold in line with what a campaign wants."""

from evalcore.campaigns.assignment import pool
from evalcore.campaigns.assignment.ledger import has_plan
from evalcore.campaigns.assignment.refilling import refill
from evalcore.campaigns.assignment.snapshot import load_workload
from evalcore.store.database import Store
from evalcore.store.records import Campaign
from evalcore.store.session import Session


def reconcile(db: Session, campaign: Campaign) -> None:
    """Call this after any edit to who may work, or to what is wanted."""
    if has_plan(db, campaign):
        refill(db, campaign, load_workload(db, campaign))


def top_up(store: Store, campaign: Campaign, evaluator_id: int) -> None:
    """Give an evaluator more work as they ask for it, if the campaign hands it out that way."""
    if campaign.protocol.settings.assignment == "pool":
        pool.top_up(store, campaign, evaluator_id)
