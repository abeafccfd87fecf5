"""Changes who works on a running campaign."""

from collections.abc import Collection, Sequence

from evalcore.campaigns import people
from evalcore.campaigns.assignment import ledger
from evalcore.campaigns.assignment.reconcile import EVERYTHING, Scope
from evalcore.campaigns.assignment.snapshot import load_tasks, save_workload
from evalcore.campaigns.assignment.workload import Member
from evalcore.campaigns.changes.edits import make, remember, require_plan
from evalcore.campaigns.changes.effects import Effect
from evalcore.campaigns.design import carrying
from evalcore.campaigns.design.order import queue_test
from evalcore.errors import InvalidInput
from evalcore.store.database import Store
from evalcore.store.records import Campaign, find_evaluator, store_settings
from evalcore.store.session import Session, among


def add_evaluators(store: Store, campaign: str, evaluators: int | Sequence[str], language: str | None = None) -> Effect:
    """Newcomers take what lacks an evaluator, then a fair share of the others' unfinished work."""

    def add(db: Session, found: Campaign) -> Scope:
        require_plan(db, found)
        query = "SELECT name FROM evaluators WHERE campaign_id = ? AND status NOT IN ('tester', 'key')"
        taken = people.with_judgments(db, found) if isinstance(evaluators, int) else db.column(query, found.id)
        added = people.newcomers(db, found.protocol, evaluators, taken)
        if not added:
            raise InvalidInput("Name at least one evaluator.")
        if language:
            found = people.confine(db, found, added, language)
        offered = people.languages_of(db, found)
        spoken = people.languages_by_evaluator(db, found.protocol, added, offered)
        found = store_settings(db, found, {"evaluator_languages": spoken})
        people.refuse_barred(db, found.protocol, added, offered)
        enlist(db, found, added)
        remember(db, found, "add_evaluators", evaluators=[member.id for member in added])
        return Scope(rebalance=added[0].status == "active" and not ledger.is_given_set(db, found))

    return make(store, campaign, add)


def enlist(db: Session, campaign: Campaign, newcomers: list[Member]) -> None:
    """Store new evaluators, whose `id` is then set. A candidate gets the test; all get a file's own set."""
    work = load_tasks(db, campaign, ())
    work.people = newcomers
    for member in newcomers:
        if member.status == "candidate":
            queue_test(work, member)
    save_workload(db, campaign, work)
    if campaign.follows:
        carrying.adopt(db, campaign)
    for member in newcomers if ledger.is_given_set(db, campaign) else ():
        ledger.insert_imported(
            db,
            f"""SELECT nextval('ids') AS id, campaign_id, task_id, {member.id} AS evaluator_id, position, item_ids,
                       'open' AS state
                FROM assignments WHERE evaluator_id = (SELECT min(id) FROM evaluators WHERE campaign_id = {campaign.id})
                QUALIFY row_number() OVER (PARTITION BY task_id ORDER BY position) = 1""",
        )


def admit(store: Store, campaign: str, candidates: Sequence[str]) -> Effect:
    """Let candidates into the campaign itself. Admit them together, so that the work is shared evenly."""
    return _move(store, campaign, candidates, "admit", ("candidate", "turned_down"), "active", "is not a candidate")


def turn_down(store: Store, campaign: str, candidates: Sequence[str]) -> Effect:
    """End candidates' part in the campaign. They can still be admitted later."""
    return _move(store, campaign, candidates, "turn_down", ("candidate",), "turned_down", "is not a candidate")


def reassign(store: Store, campaign: str, evaluator: str) -> Effect:
    """Take an evaluator off the campaign, and deal their unfinished work to the others. Their judgments stay."""
    return _move(store, campaign, [evaluator], "reassign", ("active", "candidate"), "left", "has left already")


def _move(
    store: Store, campaign: str, names: Sequence[str], kind: str, origins: Collection[str], status: str, wrong: str
) -> Effect:
    def move(db: Session, found: Campaign) -> Scope:
        require_plan(db, found)
        ids = {name: find_evaluator(db, found, name) for name in names}
        if not ids:
            raise InvalidInput("Name at least one candidate.")
        for name, id_ in ids.items():
            if db.value("SELECT status FROM evaluators WHERE id = ?", id_) not in origins:
                raise InvalidInput(f"'{name}' {wrong}.")
        set_status(db, ids.values(), status)
        remember(db, found, kind, evaluators=list(ids.values()))
        return Scope(rebalance=status == "active")

    return make(store, campaign, move)


def return_evaluator(store: Store, campaign: str, evaluator: str) -> Effect:
    """Undo `reassign` or `turn_down`. They get back whatever of their work nobody has finished meanwhile."""

    def bring(db: Session, found: Campaign) -> Scope:
        if not reinstate(db, found, [find_evaluator(db, found, evaluator)]):
            raise InvalidInput(f"'{evaluator}' has not left this campaign.")
        return Scope(rebalance=True)

    return make(store, campaign, bring)


def deal_missing(store: Store, campaign: str) -> Effect:
    """Deal whatever lacks an evaluator. Every change does so itself, unless the server stops half way."""

    def check(db: Session, found: Campaign) -> Scope:
        require_plan(db, found)
        return EVERYTHING

    return make(store, campaign, check)


def set_status(db: Session, evaluator_ids: Collection[int], status: str) -> None:
    db.run(f"UPDATE evaluators SET status = ? WHERE {among('id', evaluator_ids)}", status)


def reinstate(db: Session, campaign: Campaign, evaluator_ids: Collection[int]) -> bool:
    """Whether any had left. Where there is a test, one who was never given real work returns as a candidate."""
    erased = f"""SELECT e.name FROM evaluators e JOIN people p ON p.id = e.person_id
                 WHERE {among("e.id", evaluator_ids)} AND (p.status <> 'active' OR e.suspended)"""
    if name := db.value(erased):
        raise InvalidInput(
            f"'{name}' cannot sign in: they are erased or stood down, or have no link. See Team and backups → People."
        )
    query = f"""UPDATE evaluators SET status = if($tested AND id NOT IN (
                    SELECT evaluator_id FROM assignments a JOIN items i USING (campaign_id, task_id)
                    WHERE campaign_id = $id AND purpose = 'test'), 'candidate', 'active')
                WHERE {among("id", evaluator_ids)} AND status IN ('left', 'turned_down')"""
    return bool(db.value(query, tested=bool(campaign.protocol.settings.qualification), id=campaign.id))
