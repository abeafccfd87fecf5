"""What an evaluator's browser receives. It holds no model, no purpose but practice, and no unearned key."""

from evalcore.campaigns.assignment import ledger
from evalcore.campaigns.assignment.leases import top_up
from evalcore.campaigns.entry.deciding import mark_test
from evalcore.campaigns.entry.steps import entry_of
from evalcore.campaigns.outcomes import outcome
from evalcore.campaigns.session import screens, tickets
from evalcore.campaigns.session.context import neighbours
from evalcore.campaigns.session.drafts import load_drafts
from evalcore.campaigns.session.evaluator import Evaluator, load_evaluator
from evalcore.campaigns.session.screens import Screen
from evalcore.campaigns.session.skipping import MAY_SKIP
from evalcore.people.rounds import others_waiting
from evalcore.protocols.base import Json
from evalcore.store.database import Store
from evalcore.store.session import Session, among, from_json

AHEAD = 20
# Screens with many outputs are large to send and slow to judge, so fewer of them are held ahead.
_OUTPUTS_AHEAD, _FEWEST_AHEAD = 80, 6
# So are long texts, and the browser's storage must keep room for the answers.
_CHARACTERS_AHEAD, _FEWEST_LONG = 150_000, 2
_REVIEWED = """SELECT count(*) FROM adjudications d JOIN evaluators e USING (campaign_id)
               WHERE e.person_id = (SELECT person_id FROM evaluators WHERE id = ?) AND e.id IN d.evaluator_ids"""


def next_tasks(store: Store, evaluator_id: int, after: int = 0, count: int = AHEAD) -> Json:
    """An evaluator's standing, and up to `count` of their open tasks past position `after`.

    Asking for no tasks neither takes work from a pool nor renews a lease.
    """
    mark_test(store, load_evaluator(store, evaluator_id))  # the key or the pass mark may have come after the answers
    edition, evaluator = store.edition, load_evaluator(store, evaluator_id)
    is_entering = entry_of(store, evaluator).due is not None
    if count and not is_entering:
        top_up(store, evaluator.campaign, evaluator_id)
    with store.read() as db:
        campaign, settings = evaluator.campaign, evaluator.campaign.protocol.settings
        total, done, left, may_skip = db.rows(
            f"""SELECT count(*) FILTER (state <> 'withdrawn' AND len(item_ids) > 0),
                      count(*) FILTER (state IN ('done', 'abandoned') AND len(item_ids) > 0),
                      count(*) FILTER (state = 'open'), {MAY_SKIP}
               FROM assignments WHERE evaluator_id = ?""",
            evaluator_id,
        )[0]
        # Nearly every request is from someone at work, who needs no closer look.
        is_at_work = left and campaign.state == "open" and evaluator.status == "active" and not evaluator.excluded
        end = None if is_at_work else outcome(db, campaign, evaluator_id)
        state: str = end.state if end else "working"
        state = "entering" if is_entering and state in ("working", "waiting", "held") else state
        ahead = f"state = 'open' AND position > {after:d} ORDER BY position LIMIT {max(0, min(count, AHEAD)):d}"
        due = screens.load(db, campaign.protocol, evaluator_id, ahead) if count and state == "working" else []
        due = due[: _held_ahead(due)]
        drafts = load_drafts(db, due) if due else {}
        standing: Json = {
            "evaluator": {
                "id": evaluator_id,
                "key": evaluator.key,
                "name": evaluator.name,
                "preview": evaluator.status == "tester",
            },
            "campaign": {
                "protocol": campaign.protocol.name,
                "form": campaign.protocol.form(),
                "training": evaluator.trains,
                **settings.model_dump(include={"title", "instructions", "wording"}),
                # Candidates need the whole key.
                "can_abandon": settings.can_abandon and may_skip and evaluator.status != "key",
            },
            "state": state,
            "total": total,
            "done": done,
            "completion_code": end and end.code(campaign),
            "crowd": bool(end and end.crowd),
            "reviewed": db.value(_REVIEWED, evaluator_id) if end or not after else None,  # not with every refill
            "other_work": others_waiting(db, evaluator_id) if end else 0,
            "tasks": [task | {"draft": drafts.get(task["assignment"])} for task in _tasks(db, evaluator, due)],
        }
    screens.remember(store, edition, evaluator_id, due)
    ledger.record_sent(store, campaign, [screen.assignment for screen in due])
    return standing


def _held_ahead(due: list[Screen]) -> int:
    shown = [list(screen.items.values()) for screen in due if screen.items]
    widest = max([1, *map(len, shown)])
    longest = max([1, *(len(items[0].source or "") + sum(len(i.output or "") for i in items) for items in shown)])
    return min(max(_FEWEST_AHEAD, _OUTPUTS_AHEAD // widest), max(_FEWEST_LONG, _CHARACTERS_AHEAD // longest))


def earlier_tasks(store: Store, evaluator_id: int, before: int) -> list[Json]:
    """The last answered tasks before a position, latest first, with their answers."""
    evaluator = load_evaluator(store, evaluator_id)
    with store.read() as db:
        behind = f"state = 'done' AND len(item_ids) > 0 AND position < {before:d} ORDER BY position DESC LIMIT 5"
        return answered_tasks(db, evaluator, behind)


def answered_tasks(db: Session, evaluator: Evaluator, clause: str) -> list[Json]:
    """Each with the answer that counts, and in `based_on` the id of its submission, which a correction must name."""
    done = screens.load(db, evaluator.campaign.protocol, evaluator.id, clause)
    theirs = among("assignment_id", [screen.assignment for screen in done])
    query = f"SELECT assignment_id, item_id, answer FROM answers WHERE latest AND {theirs}"
    answers = {(assignment, item_id): from_json(answer) for assignment, item_id, answer in db.rows(query)}
    query = f"SELECT assignment_id, id, note FROM submissions WHERE late IS NULL AND {theirs} ORDER BY revision"
    counted = {assignment: {"based_on": [id_], "note": note} for assignment, id_, note in db.rows(query)}
    return [
        task
        | counted.get(screen.assignment, {})
        | {"answers": [answers.get((screen.assignment, item_id)) for item_id in screen.items]}
        for screen, task in zip(done, _tasks(db, evaluator, done), strict=True)
    ]


def _tasks(db: Session, evaluator: Evaluator, due: list[Screen]) -> list[Json]:
    if not due:
        return []
    settings = evaluator.campaign.protocol.settings
    item_ids = [item_id for screen in due for item_id in screen.items]
    practice = set(db.column(f"SELECT id FROM items WHERE {among('id', item_ids)} AND purpose = 'practice'"))
    context, secret = neighbours(db, evaluator.id, item_ids, settings.context), tickets.secret(db)
    return [
        {
            "assignment": screen.assignment,
            "position": screen.position,
            "kind": screen.kind,
            "practice": not practice.isdisjoint(screen.items),
            **screen.for_browser(),
            "ticket": tickets.issue(secret, evaluator, list(screen.items)),
            "context": [context[item_id] for item_id in screen.items if item_id in context] or None,
            "suggested": [item.setup.get("suggested") for item in screen.items.values()]
            if settings.suggestions_from
            else None,
            "answers": None,
            "based_on": [],
        }
        for screen in due
    ]
