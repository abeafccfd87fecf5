"""What becomes of an answer that arrives after its moment. It is always kept; this says whether it counts."""

from evalcore.campaigns.assignment import ledger
from evalcore.campaigns.session.checking import Checked
from evalcore.campaigns.session.skipping import MAY_SKIP
from evalcore.campaigns.session.wording import translatable
from evalcore.store.records import Campaign
from evalcore.store.session import Session

# The browser shows both answers, and asks which to keep.
CONFLICT = "This task had been answered in another tab or on another device."
_CLOSED = translatable("The round had closed when this answer arrived.")
_ANSWERED = translatable("You had already answered the task that you skipped, and that answer counts.")
_SKIPPED = translatable("You had skipped this task.")
_ADJUDICATED = translatable("The organiser has reviewed your earlier answer, so it can no longer change.")
_WITHDRAWN = translatable("This task had been withdrawn or finished by someone else.")
_NO_MORE_SKIPS = translatable(
    "You cannot skip any more for now. Answer this one as well as you can, or tell the organiser."
)


def why_late(db: Session, campaign: Campaign, checked: Checked) -> str | None:
    """None if the answer counts. A paused campaign still takes what was already on someone's screen."""
    evaluator, skipping = checked.evaluator, checked.submission.abandon
    is_staff = evaluator.status in ("tester", "key")
    state = db.value("SELECT state FROM assignments WHERE id = ?", checked.assignment)
    if campaign.state in ("closed", "archived") and not is_staff:
        return _CLOSED
    if state == "done" and _would_overwrite_unseen(db, campaign, checked):
        return _ANSWERED if skipping else CONFLICT
    if is_staff:
        return None
    if state == "done" and _changes_what_was_adjudicated(db, campaign, checked):
        return _ADJUDICATED
    if state == "abandoned":
        return _SKIPPED
    if state == "withdrawn" and (skipping or not ledger.take_back(db, campaign, evaluator.id, checked.assignment)):
        return _WITHDRAWN
    if skipping and not db.value(f"SELECT {MAY_SKIP} FROM assignments WHERE evaluator_id = ?", evaluator.id):
        return _NO_MORE_SKIPS
    return None


def _changes_what_was_adjudicated(db: Session, campaign: Campaign, checked: Checked) -> bool:
    """They can read the lead's answer by now, and copying it would pass for agreement."""
    reviewed = db.rows(
        """SELECT item_id, a.answer FROM answers a JOIN adjudications d USING (item_id)
           WHERE assignment_id = ? AND latest AND list_contains(d.evaluator_ids, a.evaluator_id)""",
        checked.assignment,
    )
    read, sent = (
        campaign.protocol.answer_type.model_validate_json,
        dict(zip(checked.item_ids, checked.answers, strict=False)),
    )
    return any(item_id not in sent or read(sent[item_id]) != read(answer) for item_id, answer in reviewed)


def _would_overwrite_unseen(db: Session, campaign: Campaign, checked: Checked) -> bool:
    """Whether the answer that counts is one that this submission knew nothing of, and differs from it."""
    sent = checked.submission
    query = "SELECT id, note FROM submissions WHERE assignment_id = ? AND late IS NULL ORDER BY revision DESC LIMIT 1"
    if sent.based_on is None or not (found := db.rows(query, checked.assignment)) or found[0][0] in sent.based_on:
        return False
    if sent.abandon:
        return True
    read = campaign.protocol.answer_type.model_validate_json
    stored = dict(db.rows("SELECT item_id, answer FROM answers WHERE assignment_id = ? AND latest", checked.assignment))
    counted = [read(stored[item_id]) for item_id in checked.item_ids]
    if checked.corrects is not None and list(checked.corrects) == counted:
        return False
    return list(map(read, checked.answers)) != counted or sent.note != found[0][1]
