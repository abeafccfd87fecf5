"""Changes to a person that reach into their campaigns, so that no work stays with someone who cannot do it."""

from collections.abc import Sequence

from evalcore.campaigns.assignment.ledger import has_plan
from evalcore.campaigns.assignment.reconcile import reconcile
from evalcore.campaigns.changes import team
from evalcore.campaigns.people import languages_of
from evalcore.errors import InvalidInput, listing
from evalcore.people import directory, erasing, links, renaming
from evalcore.people.records import Person, find_person, load_person, person_behind
from evalcore.store.database import Store
from evalcore.store.records import find_evaluator, load_campaign, store_settings
from evalcore.store.session import Session


def follow_people(db: Session, person_id: int | None = None) -> None:
    """Take evaluators who cannot sign in off their campaigns, and put back those who can again."""
    rows = db.rows(
        """SELECT e.id, e.campaign_id,
                  p.status = 'active' AND EXISTS (FROM links WHERE person_id = p.id AND revoked_at IS NULL) AS reachable
           FROM evaluators e JOIN people p ON p.id = e.person_id
           WHERE p.id = coalesce(?, p.id) AND e.import_id IS NULL
             AND if(reachable, e.suspended, e.status IN ('active', 'candidate'))
           ORDER BY e.id""",
        person_id,
    )
    for evaluator_id, campaign_id, reachable in rows:
        campaign = load_campaign(db, campaign_id)
        if has_plan(db, campaign):
            db.run("UPDATE evaluators SET suspended = ? WHERE id = ?", not reachable, evaluator_id)
            (team.resume if reachable else team.stand_down)(db, campaign, evaluator_id)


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
        if after.languages != before.languages:
            _apply_languages(db, after)

    store.write(update)


def _apply_languages(db: Session, person: Person) -> None:
    running = db.rows(
        """SELECT c.id, e.name FROM evaluators e JOIN campaigns c ON c.id = e.campaign_id
           WHERE e.person_id = ? AND (e.status IN ('active', 'candidate') OR e.suspended)
             AND c.state IN ('open', 'paused') AND e.import_id IS NULL""",
        person.id,
    )
    for campaign_id, name in running:
        campaign = load_campaign(db, campaign_id)
        offered = languages_of(db, campaign)
        shared = [language for language in offered if not person.languages or language in person.languages]
        if not shared:
            raise InvalidInput(
                f"{name} is working on '{campaign.name}', which is in {listing(offered)}. "
                "Keep one of its languages, or take them off that campaign first."
            )
        spoken = campaign.protocol.settings.evaluator_languages
        if set(spoken.get(name, offered)) != set(shared):
            reconcile(db, store_settings(db, campaign, {"evaluator_languages": spoken | {name: shared}}))


def stand_down(store: Store, person: str) -> None:
    """Sign a person out, and give their unfinished work in every campaign to others. Their judgments still count."""
    store.write(lambda db: _set_status(db, find_person(db, person), "stood down"))


def bring_back(store: Store, person: str) -> None:
    """Undo `stand_down`. The person's link works again, and they get a share of the unfinished work."""
    store.write(lambda db: _set_status(db, find_person(db, person), "active"))


def _set_status(db: Session, person: Person, status: str) -> None:
    db.run("UPDATE people SET status = ? WHERE id = ?", status, person.id)
    db.run("DELETE FROM sessions WHERE ? AND evaluator_id IN (SELECT id FROM evaluators WHERE person_id = ?)",
           status != "active", person.id)  # fmt: skip
    follow_people(db, person.id)


def reissue_person_link(store: Store, person: str) -> str:
    """A new link for a person, who is signed out everywhere. The old one stops working."""
    return store.write(lambda db: _reissue(db, find_person(db, person)))


def reissue_link(store: Store, campaign: str, evaluator: str) -> str:
    """A new link for the person who is this evaluator. The old one stops working, in all their campaigns."""
    return store.write(lambda db: _reissue(db, person_behind(db, campaign, evaluator)))


def _reissue(db: Session, person: Person) -> str:
    link = links.replace(db, person.id)
    follow_people(db, person.id)
    return link


def revoke_link(store: Store, campaign: str, evaluator: str) -> None:
    """Stop the link of the person who is this evaluator. Until they get a new one, others take their work."""

    def revoke(db: Session) -> None:
        person = person_behind(db, campaign, evaluator)
        links.revoke(db, "person_id", person.id)
        follow_people(db, person.id)

    store.write(revoke)


def merge_people(store: Store, person: str | Sequence[str], into: str) -> None:
    """Say that one or more entries are the person `into`, whose name is kept. Any of their links opens all the work."""

    def merge(db: Session) -> None:
        kept, entries = find_person(db, into), [person] if isinstance(person, str) else person
        others = {one.id: one for one in (find_person(db, called) for called in entries)}
        for other in others.values():
            renaming.merge(db, other, load_person(db, kept.id))
        follow_people(db, kept.id)

    store.write(merge)


def separate_person(store: Store, campaign: str, evaluator: str, name: str) -> None:
    """Say that this evaluator is somebody else, called `name`. Both get new links, since they have shared one."""

    def separate(db: Session) -> None:
        person = person_behind(db, campaign, evaluator)
        if db.value("SELECT count(*) FROM evaluators WHERE person_id = ?", person.id) < 2:
            raise InvalidInput(f"'{campaign}' is the only campaign of {person.name}. Rename them instead.")
        evaluator_id = find_evaluator(db, load_campaign(db, campaign), evaluator)
        other = renaming.detach(db, person, evaluator_id)
        renaming.rename(db, other, name)
        db.run("UPDATE people SET former_names = [] WHERE id = ?", other.id)
        # An imported evaluator never used the link, so the other person keeps theirs.
        if db.value("SELECT import_id IS NULL FROM evaluators WHERE id = ?", evaluator_id):
            _reissue(db, other)
            if links.person_token(db, person.id):
                _reissue(db, person)

    store.write(separate)


def erase_person(store: Store, person: str) -> str:
    """Remove a person's name, details and link from every campaign, for good. Their judgments stay and count.

    Returns the meaningless name under which they do.
    """

    def erase(db: Session) -> str:
        person_id = find_person(db, person).id
        erasing.erase_person_in(db, person_id)
        follow_people(db, person_id)
        return load_person(db, person_id).name

    return store.write(erase)


def erase_evaluator(store: Store, campaign: str, evaluator: str) -> str:
    """Like `erase_person`, for a person's part in this one campaign."""

    def erase(db: Session) -> str:
        person_id = erasing.erase_evaluator_in(db, find_evaluator(db, load_campaign(db, campaign), evaluator))
        assert person_id
        follow_people(db, person_id)
        return load_person(db, person_id).name

    return store.write(erase)
