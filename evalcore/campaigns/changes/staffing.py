"""Changes who works on a running campaign."""

from collections.abc import Sequence

from evalcore.campaigns import people
from evalcore.campaigns.assignment.dealing import units
from evalcore.campaigns.assignment.ledger import withdraw
from evalcore.campaigns.assignment.refilling import is_given_set, planned, refill
from evalcore.campaigns.assignment.snapshot import load_workload
from evalcore.campaigns.assignment.workload import Member, Screen, Task, Workload
from evalcore.campaigns.design.order import queue_test
from evalcore.errors import InvalidInput
from evalcore.store.database import Store
from evalcore.store.records import Campaign, find_evaluator, store_settings
from evalcore.store.session import Session


def add_evaluators(store: Store, campaign: str, evaluators: int | Sequence[str], language: str | None = None) -> None:
    """Newcomers take what lacks an evaluator, then a fair share of the others' unfinished work."""

    def add(db: Session) -> None:
        found = planned(db, campaign)
        work = load_workload(db, found)
        added = people.newcomers(db, found.protocol, evaluators, [person.name for person in work.people])
        if not added:
            raise InvalidInput("Name at least one evaluator.")
        if language:
            found = people.confine(db, found, added, language)
        spoken = people.languages_by_evaluator(db, found.protocol, added, people.languages_of(db, found))
        found = store_settings(db, found, {"evaluator_languages": spoken})
        work.protocol = found.protocol
        people.refuse_barred(db, work.protocol, added, {task.language for task in work.tests})
        work.people += added
        if is_given_set(db, found):
            _give_set(db, work, added)
        elif found.protocol.settings.qualification:
            for person in added:
                queue_test(work, person)
        else:
            _lighten(db, found, work)
        refill(db, found, work)

    store.write(add)


def admit(store: Store, campaign: str, candidates: Sequence[str]) -> None:
    """Let candidates into the campaign itself. Admit them together, so that the work is shared evenly."""

    def promote(db: Session) -> None:
        found = planned(db, campaign)
        for name in candidates:
            query = "UPDATE evaluators SET status = 'active' WHERE id = ? AND status = 'candidate'"
            if not db.value(query, find_evaluator(db, found, name)):
                raise InvalidInput(f"'{name}' is not a candidate.")
        work = load_workload(db, found)
        _lighten(db, found, work)
        refill(db, found, work)

    store.write(promote)


def reassign(store: Store, campaign: str, evaluator: str) -> None:
    """Take an evaluator off the campaign, and deal their unfinished work to the others. Their judgments stay."""

    def remove(db: Session) -> None:
        found = planned(db, campaign)
        id_ = find_evaluator(db, found, evaluator)
        db.run("UPDATE evaluators SET status = 'left' WHERE id = ?", id_)
        db.run("UPDATE assignments SET state = 'withdrawn' WHERE evaluator_id = ? AND state = 'open'", id_)
        refill(db, found, load_workload(db, found))

    store.write(remove)


def deal_missing(store: Store, campaign: str) -> None:
    """Deal whatever lacks an evaluator, such as the items of one who was excluded."""

    def deal(db: Session) -> None:
        found = planned(db, campaign)
        refill(db, found, load_workload(db, found))

    store.write(deal)


def _give_set(db: Session, work: Workload, added: list[Member]) -> None:
    """Where a file laid out the screens, everyone gets them all, so newcomers get what the first evaluator has."""
    first = min(work.people, key=lambda person: (person.id is None, person.status != "active"))
    screens = db.rows(
        """SELECT t.id, t.kind FROM assignments a JOIN tasks t ON t.id = a.task_id
           WHERE a.evaluator_id = ? AND (a.state <> 'withdrawn' OR ?) ORDER BY a.position""",
        first.id,
        first.status == "left",
    )
    known = {task.id: task for task in (*work.tests, *work.extras)}
    for person in added:
        tasks = [known.get(id_) or Task([], kind=kind) for id_, kind in screens if id_ in known or kind != "judge"]
        person.screens, person.begun = [Screen(task, task.items) for task in tasks], True
        work.give(person, [task for task in tasks if task.purpose == "test"])


def _lighten(db: Session, campaign: Campaign, work: Workload) -> None:
    """Withdraw the last unfinished work of those above an even share, for `refill` to deal again."""
    settings = campaign.protocol.settings
    if settings.assignment == "pool" or campaign.protocol.once_per_segment:
        return
    query = "SELECT (evaluator_id, task_id), id FROM assignments WHERE campaign_id = ? AND state = 'open'"
    due = dict(db.rows(query, campaign.id))
    freed = []
    for language in dict.fromkeys(task.language for task in work.tests):
        team = [person for person in work.active() if work.speaks(person, language)]
        held = {person: [task for task in person.held if task.language == language] for person in team}
        lacking = sum(max(0, settings.judgments_per_item - t.holders) for t in work.tests if t.language == language)
        share = -(-(sum(map(len, held.values())) + lacking) // max(1, len(team)))
        # Nobody judges a task twice, so it can lose only as many holders as there are people to take it.
        fewest = settings.judgments_per_item - sum(len(tasks) < share for tasks in held.values())
        for person, tasks in held.items():
            excess, dropped = len(tasks) - share, set()
            for unit in reversed(units(work, tasks)):
                free = [task for task in unit if (person.id, task.id) in due and task.holders > fewest]
                if settings.context and (len(free) < len(unit) or len(free) > excess):
                    continue  # a document is never split
                dropped.update(free[: max(0, excess)])
                excess -= len(free)
            person.held = [task for task in person.held if task not in dropped]
            for task in dropped:
                task.holders -= 1
                freed.append(due[person.id, task.id])
    withdraw(db, freed)
