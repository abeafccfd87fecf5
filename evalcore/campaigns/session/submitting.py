"""Takes an evaluator's submissions, finds the task that each is about, and says what became of it."""

from collections.abc import Sequence
from concurrent.futures import Future, wait
from typing import Any

from evalcore.campaigns.assignment import backlog
from evalcore.campaigns.assignment.leases import top_up
from evalcore.campaigns.entry.deciding import mark_test
from evalcore.campaigns.entry.steps import require_entry
from evalcore.campaigns.session import screens, tickets, work
from evalcore.campaigns.session.checking import Checked, Submission, check, read, refusal
from evalcore.campaigns.session.evaluator import Evaluator, load_evaluator
from evalcore.campaigns.session.lateness import CONFLICT
from evalcore.campaigns.session.recording import record
from evalcore.campaigns.session.screens import Screen
from evalcore.campaigns.session.wording import translatable
from evalcore.errors import InvalidInput
from evalcore.protocols.base import Json
from evalcore.store.database import Store
from evalcore.store.session import among

_GONE = translatable(
    "The server no longer has those texts among your tasks, perhaps because it was restored from a backup. "
    "Please tell the organiser."
)


def submit(store: Store, evaluator_id: int, submissions: Sequence[Any], origin: str = "collected") -> list[Json]:
    """Acknowledge each submission after its commit, with one of these as its `status`:

    - `saved`: it counts.
    - `late`: it is kept but does not count, for the `reason` given.
    - `conflict`: it is kept, but an answer that it was not based on still counts. That one comes with `task`.
    - `refused`: it is not valid, and nothing was stored.
    - `gone`: none of the evaluator's tasks shows its texts, and nothing was stored.
    """
    evaluator = load_evaluator(store, evaluator_id)
    require_entry(store, evaluator)
    sent = list(map(read, submissions))
    named = [submission.assignment for submission in sent if isinstance(submission, Submission)]
    found = screens.find(store, evaluator.campaign.protocol, evaluator_id, named)
    # Everything is checked first, so that the writer gets it all at once and commits it together.
    ready = [
        _prepare(evaluator, one, found.get(one.assignment), origin) if isinstance(one, Submission) else one
        for one in sent
    ]
    results: list[Json | Future[Json]] = []
    for entry in ready:
        if isinstance(entry, Submission):
            wait([result for result in results if isinstance(result, Future)])
            entry = _prepare_moved(store, evaluator, entry, origin)
        results.append(entry if isinstance(entry, dict) else store.write_grouped(record, entry, evaluator.campaign.id))
    acknowledgements = [
        result if isinstance(result, dict) else _with_rival(store, evaluator, result.result()) for result in results
    ]
    if any(one.abandon for one in sent if isinstance(one, Submission)):
        backlog.catch_up(store, evaluator.campaign.id)
    mark_test(store, evaluator)
    return acknowledgements


def has_submission(store: Store, evaluator_id: int, submission_id: str) -> bool:
    """False for one that was acknowledged only if answers have been lost, as they are when a backup is restored."""
    with store.read() as db:
        return bool(db.value("SELECT evaluator_id FROM submissions WHERE id = ?", submission_id) == evaluator_id)


def _prepare(evaluator: Evaluator, sent: Submission, screen: Screen | None, origin: str) -> Checked | Json | Submission:
    """What to store, or a refusal; or the submission itself, if its assignment does not show its texts."""
    texts = sent.texts
    if texts is not None and not (screen and screen.matches(texts)):
        return sent
    return _check(evaluator, sent, screen, origin) if screen else refusal(sent.id, "This task is not yours.")


def _prepare_moved(store: Store, evaluator: Evaluator, sent: Submission, origin: str) -> Checked | Json:
    """After a restore, the evaluator may hold the same task under another id, or only its ticket."""

    def among_theirs(clause: str) -> Screen | None:
        with store.read() as db:
            candidates = screens.load(db, evaluator.campaign.protocol, evaluator.id, clause)
        return next((screen for screen in candidates if screen.matches(sent.texts or {})), None)

    top_up(store, evaluator.campaign, evaluator.id)
    ids = [sent.id, *(sent.based_on or [])]
    with store.read() as db:
        placed = db.column(f"SELECT assignment_id FROM submissions WHERE id IN ({', '.join('?' * len(ids))})", *ids)
    order = f"ORDER BY state = 'open', position LIMIT {work.AHEAD}"
    screen = among_theirs(f"({among('id', placed)} OR state = 'open') {order}")
    if not screen and sent.ticket and (recalled := tickets.redeem(store, evaluator, sent.ticket)):
        screen = among_theirs(f"id = {recalled:d}")
    return _check(evaluator, sent, screen, origin) if screen else refusal(sent.id, _GONE, "gone")


def _check(evaluator: Evaluator, sent: Submission, screen: Screen, origin: str) -> Checked | Json:
    try:
        return check(evaluator, sent, screen, origin)
    except InvalidInput as error:
        return refusal(sent.id, error)


def _with_rival(store: Store, evaluator: Evaluator, acknowledgement: Json) -> Json:
    if acknowledgement["reason"] != CONFLICT:
        return acknowledgement
    with store.read() as db:
        (task,) = work.answered_tasks(db, evaluator, f"id = {acknowledgement['assignment']:d}")
    return acknowledgement | {"status": "conflict", "task": task}
