"""Changes to a person that reach into their campaigns, so that no work stays with someone who cannot do it."""

from collections.abc import Callable, Sequence

from evalcore.campaigns import people
from evalcore.campaigns.assignment import backlog
from evalcore.campaigns.assignment.reconcile import Scope, reconcile
from evalcore.campaigns.assignment.workload import Member
from evalcore.campaigns.roster.following import follow
from evalcore.errors import InvalidInput, listing
from evalcore.people import directory, erasing, links, renaming
from evalcore.people.records import Person, find_person, load_person, person_behind
from evalcore.store.database import Store
from evalcore.store.records import find_evaluator, load_campaign, store_settings
from evalcore.store.session import Session


def _change(store: Store, edit: Callable[[Session], list[int]]) -> list[Person]:
    """Make an edit, which returns the people that it touched. Their work is then dealt, away from the writer."""

    def write(db: Session) -> list[Person]:
        touched = edit(db)
        due = {campaign: scope for id_ in touched for campaign, scope in follow(db, person_id=id_).items()}
        for campaign_id, scope in due.items():
            backlog.defer(db, campaign_id, scope)
        return [load_person(db, id_) for id_ in touched]

    changed = store.write(write)
    backlog.catch_up(store)
    return changed


def follow_people(db: Session, person_id: int | None = None) -> None:
    """Within a larger change, such as a restore: hand on the work of those who can no longer sign in."""
    for campaign_id, scope in follow(db, person_id=person_id).items():
        reconcile(db, load_campaign(db, campaign_id), scope)


def update_person(
    store: Store,
    person: str,
    *,
    name: str | None = None,
    languages: Sequence[str] | None = None,
    email: str | None = None,
    pay_rate: float | None = None,
) -> None:
    """Change the details that are given. No languages, an empty address and a rate of 0 remove that detail.

    A new name holds in all their campaigns. New languages hold in those that are running, and in later ones.
    """

    def update(db: Session) -> None:
        before = find_person(db, person)
        directory.store_details(db, before.id, languages, email, pay_rate)
        if name is not None and name.strip() != before.name:
            renaming.rename(db, before, name)
        after = load_person(db, before.id)
        for campaign_id in [] if after.languages == before.languages else _apply_languages(db, after):
            backlog.defer(db, campaign_id, Scope(rebalance=True))

    store.write(update)
    backlog.catch_up(store)


def _apply_languages(db: Session, person: Person) -> list[int]:
    """Returns the campaigns in which that changed anything."""
    running = db.column(
        """SELECT c.id FROM evaluators e JOIN campaigns c ON c.id = e.campaign_id
           WHERE e.person_id = ? AND (e.status IN ('active', 'candidate') OR e.suspended)
             AND c.state IN ('open', 'paused') AND e.import_id IS NULL""",
        person.id,
    )
    changed = []
    for campaign in (load_campaign(db, id_) for id_ in running):
        offered, spoken = people.languages_of(db, campaign), campaign.protocol.settings.evaluator_languages
        shared = [language for language in offered if not person.languages or language in person.languages]
        if not shared:
            raise InvalidInput(
                f"{person.name} is working on '{campaign.name}', which is in {listing(offered)}. "
                "Keep one of its languages, or take them off that campaign first."
            )
        if set(spoken.get(person.name, offered)) != set(shared):
            after = store_settings(db, campaign, {"evaluator_languages": spoken | {person.name: shared}})
            people.refuse_barred(db, after.protocol, [Member(person.name)], offered)
            changed.append(campaign.id)
    return changed


def stand_down(store: Store, person: str) -> None:
    """Sign a person out, and give their unfinished work in every campaign to others. Their judgments still count."""

    def edit(db: Session) -> list[int]:
        id_ = find_person(db, person).id
        db.run("DELETE FROM sessions WHERE token IN (SELECT token FROM links WHERE person_id = ?)", id_)
        return db.column("UPDATE people SET status = 'stood down' WHERE id = ? RETURNING id", id_)

    _change(store, edit)


def bring_back(store: Store, person: str) -> None:
    """Undo `stand_down`. The person's link works again, and they get back the work that nobody has finished."""
    query = "UPDATE people SET status = 'active' WHERE id = ? RETURNING id"
    _change(store, lambda db: db.column(query, find_person(db, person).id))


def reissue_person_link(store: Store, person: str) -> str:
    """A new link for a person, who is signed out everywhere. The old one stops working."""
    return _reissue(store, lambda db: find_person(db, person))


def reissue_link(store: Store, campaign: str, evaluator: str) -> str:
    """A new link for the person who is this evaluator. The old one stops working, in all their campaigns."""
    return _reissue(store, lambda db: person_behind(db, campaign, evaluator))


def _reissue(store: Store, find: Callable[[Session], Person]) -> str:
    made: list[str] = []

    def replace(db: Session) -> list[int]:
        id_ = find(db).id
        made.append(links.replace(db, id_))
        return [id_]

    _change(store, replace)
    return made[-1]


def revoke_link(store: Store, campaign: str, evaluator: str) -> None:
    """Stop the link of the person who is this evaluator. Until they get a new one, others take their work."""

    def revoke(db: Session) -> list[int]:
        id_ = person_behind(db, campaign, evaluator).id
        links.revoke(db, "person_id", id_)
        return [id_]

    _change(store, revoke)


def merge_people(store: Store, person: str | Sequence[str], into: str) -> None:
    """Say that one or more entries are the person `into`, whose name is kept. Any of their links opens all the work."""

    def merge(db: Session) -> list[int]:
        kept, entries = find_person(db, into), [person] if isinstance(person, str) else person
        others = {one.id: one for one in (find_person(db, called) for called in entries)}
        for other in others.values():
            renaming.merge(db, other, load_person(db, kept.id))
        return [kept.id]

    _change(store, merge)


def separate_person(store: Store, campaign: str, evaluator: str, name: str) -> None:
    """Say that this evaluator is somebody else, called `name`. Both get new links, since they have shared one."""

    def separate(db: Session) -> list[int]:
        person = person_behind(db, campaign, evaluator)
        if db.value("SELECT count(*) FROM evaluators WHERE person_id = ?", person.id) < 2:
            raise InvalidInput(f"'{campaign}' is the only campaign of {person.name}. Rename them instead.")
        evaluator_id = find_evaluator(db, load_campaign(db, campaign), evaluator)
        other = renaming.detach(db, person, evaluator_id)
        renaming.rename(db, other, name)
        db.run("UPDATE people SET former_names = [] WHERE id = ?", other.id)
        # An imported evaluator never used the link, so the other person keeps theirs.
        if db.value("SELECT import_id IS NULL FROM evaluators WHERE id = ?", evaluator_id):
            links.replace(db, other.id)
            if links.person_token(db, person.id):
                links.replace(db, person.id)
        return [other.id]

    _change(store, separate)


def erase_person(store: Store, person: str) -> str:
    """Remove a person's name, details and link from every campaign, for good. Their judgments stay and count.

    Returns the meaningless name under which they do.
    """

    def erase(db: Session) -> list[int]:
        id_ = find_person(db, person).id
        erasing.erase_person_in(db, id_)
        return [id_]

    return _change(store, erase)[0].name


def erase_evaluator(store: Store, campaign: str, evaluator: str) -> str:
    """Like `erase_person`, for a person's part in this one campaign."""

    def erase(db: Session) -> list[int]:
        id_ = erasing.erase_evaluator_in(db, find_evaluator(db, load_campaign(db, campaign), evaluator))
        assert id_
        return [id_]

    return _change(store, erase)[0].name
