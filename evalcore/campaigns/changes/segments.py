"""Adds segments to a running campaign, replaces them, and takes them out again."""

from collections.abc import Collection

from evalcore import languages
from evalcore.campaigns import people
from evalcore.campaigns.assignment.reconcile import Scope
from evalcore.campaigns.assignment.workload import Member
from evalcore.campaigns.changes.edits import make, refuse, remember, require_plan
from evalcore.campaigns.changes.skips import discard, want_segments
from evalcore.campaigns.design import feasibility, samples
from evalcore.campaigns.review.exclusions import checked_reason, find_segment, refuse_excluded
from evalcore.errors import InvalidInput, listing
from evalcore.protocols.base import Segment
from evalcore.store.database import Store
from evalcore.store.records import Campaign, dataset_ids
from evalcore.store.session import Session, among


def add_segments(store: Store, campaign: str, dataset: str, count: int | None = None) -> int:
    """Bring in `count` unused segments of a dataset (all, if None), and say how many that was."""
    if count is not None and count < 1:
        raise InvalidInput("Add at least one segment.")
    added: list[int] = []

    def add(db: Session, found: Campaign) -> Scope:
        require_plan(db, found)
        drawn = [s for id_ in dataset_ids(db, dataset) for s in samples.reserve(db, found, id_, count)]
        if not drawn:
            models = found.protocol.settings.models
            needs = f" It needs outputs from: {listing(models)}." if models else ""
            raise InvalidInput(f"'{dataset}' has no usable segments that this campaign has not used.{needs}")
        _check(db, found, dataset, drawn)
        known = db.column("SELECT dataset_id FROM campaign_datasets WHERE campaign_id = ?", found.id)
        new = {segment.dataset_id for segment in drawn}.difference(known)
        db.insert("campaign_datasets", [{"campaign_id": found.id, "dataset_id": id_} for id_ in sorted(new)])
        added.extend(want_segments(db, found, drawn))
        remember(db, found, "add_segments", segments=added, dataset=dataset)
        return Scope(added)

    make(store, campaign, add)
    return len(added)


def _check(db: Session, campaign: Campaign, dataset: str, drawn: list[Segment]) -> None:
    protocol, present = campaign.protocol, people.languages_of(db, campaign)
    new = {segment.language for segment in drawn}.difference(present)
    if odd := sorted(one for one in new if languages.is_pair(one) not in map(languages.is_pair, present)):
        kinds = ("texts written from data", "translations")
        raise InvalidInput(
            f"'{dataset}' holds {kinds[languages.is_pair(odd[0])]} ({listing(odd)}), and this campaign judges "
            f"{kinds[not languages.is_pair(odd[0])]} ({listing(present)}). Start another campaign for it."
        )
    refuse(feasibility.in_languages(protocol, {*present, *new}), feasibility.in_languages(protocol, present))
    refuse(feasibility.in_size(feasibility.count_items(protocol, drawn), protocol, planned(db, campaign)))
    query = "SELECT name, person_id FROM evaluators WHERE campaign_id = ? AND status IN ('active', 'candidate')"
    team = [Member(name, person_id=person_id) for name, person_id in db.rows(query, campaign.id)]
    if new:
        people.refuse_barred(db, protocol, team, new)


def planned(db: Session, campaign: Campaign) -> int:
    """The judgments that a campaign wants so far."""
    return int(db.value("SELECT coalesce(sum(wanted), 0) FROM coverage WHERE campaign_id = ?", campaign.id))


def replace_segment(store: Store, campaign: str, segment: str, reason: str, dataset: str | None = None) -> bool:
    """Discard an input for all models and deal the next from the reserve. False if the reserve was empty."""
    added: list[int] = []

    def swap(db: Session, found: Campaign) -> Scope:
        require_plan(db, found)
        segment_id = find_segment(db, found, segment, dataset)
        refuse_excluded(db, found, "segment_id", [segment_id])
        added.extend(discard(db, found, segment_id, checked_reason(reason)))
        remember(db, found, "replace_segment", segments=added, replaced=segment_id, name=segment)
        return Scope([segment_id, *added])

    make(store, campaign, swap)
    return bool(added)


def drop_segments(db: Session, campaign: Campaign, segment_ids: Collection[int]) -> None:
    """Put segments back in the reserve."""
    query = f"SELECT id FROM items WHERE campaign_id = ? AND {among('segment_id', segment_ids)}"
    drop_items(db, campaign, db.column(query, campaign.id), "these segments", "Exclude them under Review instead.")


def drop_items(db: Session, campaign: Campaign, item_ids: Collection[int], what: str, instead: str) -> None:
    """Their rows stay, marked as removed, so that an answer which is on its way can still be stored and paid for."""
    query = "SELECT count(*) FROM judgment_facts WHERE campaign_id = ? AND own AND NOT tester AND "
    if answered := db.value(query + among("item_id", item_ids), campaign.id):
        raise InvalidInput(
            f"People have judged {what} ({answered:,} so far), so it is too late to remove them. {instead}"
        )
    db.run(f"UPDATE items SET purpose = 'removed', control = NULL WHERE {among('id', item_ids)}")
    used = "SELECT dataset_id FROM items WHERE campaign_id = $1 AND purpose <> 'removed'"
    db.run(f"DELETE FROM campaign_datasets WHERE campaign_id = $1 AND dataset_id NOT IN ({used})", campaign.id)
    if not db.value("SELECT 1 FROM items WHERE campaign_id = ? AND purpose = 'test' AND model NOTNULL", campaign.id):
        raise InvalidInput(f"Without {what}, nothing would be left to judge. Close the campaign instead.")
