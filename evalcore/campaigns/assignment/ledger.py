"""The only module that writes the table `assignments`. The views `holdings` and `coverage` say what its rows mean."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta

from evalcore.campaigns.assignment.policies import policy_of
from evalcore.campaigns.assignment.workload import Member
from evalcore.store.database import Store
from evalcore.store.records import Campaign
from evalcore.store.session import Session, among, now

EXCLUDED_EVALUATORS = "(SELECT evaluator_id FROM exclusions WHERE evaluator_id IS NOT NULL AND lifted_at IS NULL)"


def has_plan(db: Session, campaign: Campaign) -> bool:
    """Whether a campaign hands out work. One that holds imported judgments does not."""
    return not db.value("SELECT 1 FROM answers WHERE campaign_id = ? AND import_id IS NOT NULL LIMIT 1", campaign.id)


def is_complete(db: Session, campaign_id: int) -> bool:
    """Whether all the wanted work is done. An imported campaign is complete, and one that was closed early is not."""
    return not db.value("SELECT 1 FROM coverage WHERE campaign_id = ? AND done < total LIMIT 1", campaign_id)


def give(db: Session, campaign: Campaign, members: Sequence[Member]) -> None:
    """Store each one's new screens after their present work, but before a request for comments that closes it."""
    members, lease = [member for member in members if member.screens], _lease(campaign)
    ids = iter(db.new_ids(sum(len(member.screens) for member in members)))
    rows = [
        {
            "id": next(ids), "campaign_id": campaign.id, "task_id": screen.task.id, "evaluator_id": member.id,
            "position": position, "state": "open", "item_ids": [item.id for item in screen.items],
            "leased_until": lease if screen.task.purpose == "test" and member.status == "active" else None,
        }
        for member in members
        for position, screen in enumerate(member.screens, member.position + 1)
    ]  # fmt: skip
    db.insert("assignments", rows)
    for member in members:
        if member.position and campaign.protocol.settings.feedback:
            db.run(
                """UPDATE assignments SET position = position + ? WHERE evaluator_id = ? AND position = ?
                   AND state = 'open' AND len(item_ids) = 0""",
                len(member.screens) + 1, member.id, member.position,
            )  # fmt: skip


def withdraw(db: Session, campaign: Campaign, assignment_ids: Collection[int], reason: str) -> None:
    """Take open tasks away from their evaluators, with the hidden checks that would have been compared with them."""
    query = "UPDATE assignments a SET state = 'withdrawn', withdrawn_for = ?, withdrawn_at = ? "
    if assignment_ids:
        db.run(f"{query} WHERE state = 'open' AND {among('id', assignment_ids)}", reason, now())
    if assignment_ids and (campaign.protocol.settings.damaged_share or campaign.protocol.settings.repeat_share):
        checks = f"""FROM (SELECT w.evaluator_id, c.task_id FROM assignments w JOIN items i USING (task_id)
                           JOIN items c ON c.campaign_id = i.campaign_id AND c.segment_id = i.segment_id
                                       AND c.model = i.model
                           WHERE {among("w.id", assignment_ids)} AND i.purpose = 'test' AND c.purpose = 'control') c
                     WHERE a.evaluator_id = c.evaluator_id AND a.task_id = c.task_id AND a.state = 'open'"""
        db.run(query + checks, reason, now())


def reopen(db: Session, assignment_ids: Collection[int]) -> None:
    chosen = among("id", assignment_ids)
    db.run(f"UPDATE assignments SET state = 'open', withdrawn_for = NULL, withdrawn_at = NULL WHERE {chosen}")


def forget_preview(db: Session, campaign_id: int) -> None:
    tester = "SELECT id FROM evaluators WHERE campaign_id = ? AND status = 'tester'"
    db.run(
        f"UPDATE assignments SET state = 'withdrawn' WHERE state = 'done' AND evaluator_id IN ({tester})", campaign_id
    )


def rearrange(db: Session, shown: Mapping[int, list[int]]) -> None:
    """Change the items on some screens, by assignment. No browser may have been sent them."""
    db.run(
        """UPDATE assignments a SET item_ids = new.items
           FROM (SELECT unnest(?::BIGINT[]) AS id, unnest(?::BIGINT[][]) AS items) new WHERE a.id = new.id""",
        list(shown), list(shown.values()),
    )  # fmt: skip


def record_submissions(db: Session, assignment_ids: Collection[int], state: str | None) -> None:
    """Count one submission for each. `state` is `done`, `abandoned`, or None for an answer that came too late."""
    chosen = among("id", assignment_ids)
    db.run(f"UPDATE assignments SET revisions = revisions + 1, state = coalesce(?, state) WHERE {chosen}", state)


def record_sent(store: Store, campaign: Campaign, assignment_ids: Collection[int]) -> None:
    """Note that these screens are going to a browser, where later changes must not swap what they show.

    Nobody waits for the note. The writer takes its jobs in order, so it is stored before any such change.
    """
    if assignment_ids and (campaign.protocol.once_per_segment or campaign.protocol.settings.together):
        store.write_grouped(_mark_sent, assignment_ids, campaign.id)


def _mark_sent(db: Session, batches: Sequence[Collection[int]]) -> list[None]:
    db.run(f"UPDATE assignments SET sent = true WHERE NOT sent AND {among('id', set().union(*batches))}")
    return [None] * len(batches)


def _lease(campaign: Campaign) -> datetime | None:
    settings = campaign.protocol.settings
    return now() + timedelta(minutes=settings.lease_minutes) if policy_of(settings).on_demand else None


def renew_leases(db: Session, campaign: Campaign, evaluator_id: int) -> None:
    """Keep an evaluator's leased work theirs for a while longer. Work that was dealt in advance has no lease."""
    if campaign.state == "open" and (until := _lease(campaign)):
        query = "UPDATE assignments SET leased_until = ? WHERE evaluator_id = ? AND state = 'open'"
        db.run(query + " AND leased_until IS NOT NULL", until, evaluator_id)


def postpone_leases(db: Session, campaign: Campaign, since: datetime) -> None:
    """Nobody could work between then and now, so that time does not make them a drop-out."""
    db.run(
        """UPDATE assignments SET leased_until = least(leased_until + ($now - $since), $longest)
           WHERE campaign_id = $id AND state = 'open' AND leased_until > $since""",
        id=campaign.id, now=now(), since=since, longest=_lease(campaign),
    )  # fmt: skip


def recall(db: Session, campaign: Campaign, evaluator_id: int, task_id: int, item_ids: list[int]) -> int:
    """The id of a screen that someone was once given. One that a restore lost comes back as withdrawn."""
    theirs = f"FROM assignments WHERE evaluator_id = {evaluator_id:d}"
    query = f"SELECT id, state <> 'withdrawn' AS held {theirs} AND task_id = ? AND item_ids = ? ORDER BY held DESC, id"
    known, is_held = next(iter(db.rows(query, task_id, item_ids)), (None, False))
    if not is_held and campaign.protocol.settings.work_limit and policy_of(campaign.protocol.settings).on_demand:
        # It takes the place of one that they were leased on coming back.
        leased = f"""SELECT id {theirs} AND state = 'open' AND leased_until IS NOT NULL
                     ORDER BY task_id = ? DESC, position DESC LIMIT 1"""
        withdraw(db, campaign, db.column(leased, task_id), "moved")
    if known:
        return int(known)
    (id_,), position = db.new_ids(1), db.value(f"SELECT coalesce(max(position), 0) + 1 {theirs}")
    row = {
        "id": id_, "campaign_id": campaign.id, "task_id": task_id, "evaluator_id": evaluator_id, "position": position,
        "state": "withdrawn", "withdrawn_for": "lost", "item_ids": item_ids, "leased_until": _lease(campaign),
    }  # fmt: skip
    db.insert("assignments", [row])
    return id_


def take_back(db: Session, campaign: Campaign, evaluator_id: int, assignment: int) -> bool:
    """Whether an answer to a withdrawn task counts. The first to finish keeps the place, and the other is spared."""
    task = db.rows(
        """SELECT t.id, t.wanted, i.segment_id, if(i.unasked IS NULL, i.purpose, 'removed')
           FROM assignments a JOIN tasks t ON t.id = a.task_id
           JOIN items i ON i.id IN a.item_ids AND i.task_id = t.id WHERE a.id = ? ORDER BY i.purpose DESC LIMIT 1""",
        assignment,
    )
    if not task or task[0][3] != "test":
        return not task or task[0][3] != "removed"
    task_id, wanted, segment_id, _ = task[0]
    # They may have been given it again, and only one of the two can count.
    own = dict(
        db.rows(
            """SELECT id, state FROM assignments WHERE evaluator_id = $1 AND id <> $2 AND (task_id = $3 OR $4
               AND task_id IN (SELECT task_id FROM items WHERE campaign_id = $5 AND segment_id = $6))""",
            evaluator_id, assignment, task_id, campaign.protocol.once_per_segment, campaign.id, segment_id,
        )
    )  # fmt: skip
    query = f"SELECT id, state FROM holdings WHERE task_id = ? AND ? NOT IN {EXCLUDED_EVALUATORS} ORDER BY id DESC"
    rivals = dict(db.rows(query, task_id, evaluator_id)) if is_capped(db, campaign) else {}
    is_full = len(rivals) >= wanted > 0 and "open" not in own.values()
    spared = [id_ for id_, state in rivals.items() if state == "open" and is_full][:1]
    if "done" in own.values() or (is_full and not spared):
        return False
    # The hidden checks that came with their own second copy still have this answer to be compared with.
    second = f"UPDATE assignments SET state = 'withdrawn', withdrawn_for = 'moved' WHERE {among('id', own)}"
    db.run(second + " AND state <> 'abandoned'")
    withdraw(db, campaign, spared, "moved")
    return True


def is_capped(db: Session, campaign: Campaign) -> bool:
    """Whether an item goes to no more people than it wants. In a rotation, or a file's own set, everyone does all."""
    rotates = campaign.protocol.once_per_segment and not policy_of(campaign.protocol.settings).on_demand
    return not rotates and not is_given_set(db, campaign)


def is_given_set(db: Session, campaign: Campaign) -> bool:
    """Whether a file laid out a campaign's screens."""
    return bool(db.value("SELECT import_id FROM campaigns WHERE id = ?", campaign.id))


def insert_imported(db: Session, query: str) -> None:
    """Store the assignments that a file laid out or holds the answers to, which `query` selects by column name."""
    db.run(f"INSERT INTO assignments BY NAME {query}")


def delete(db: Session, condition: str) -> None:
    """Remove assignments together with what they belong to, such as an import. `condition` is never user input."""
    db.run(f"DELETE FROM assignments WHERE {condition}")
