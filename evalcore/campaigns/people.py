"""Evaluators' names, and the rules on who may take part."""

from collections.abc import Collection, Sequence

from evalcore import languages
from evalcore.campaigns.assignment.workload import Member
from evalcore.errors import InvalidInput, listing
from evalcore.people import enrolment
from evalcore.people.records import evaluator_name, everyone
from evalcore.protocols.base import AnyProtocol
from evalcore.store.records import Campaign, store_settings
from evalcore.store.session import Session
from evalcore.text import fold

MOST_EVALUATORS = 10_000
_NUMBERED = "evaluator-"


def newcomers(
    db: Session, protocol: AnyProtocol, evaluators: int | Sequence[str], taken: Collection[str] = ()
) -> list[Member]:
    """The evaluators that a manager asked for. A known person's name stands for that person."""
    if isinstance(evaluators, int):
        return strangers(protocol, evaluators, taken)
    known = enrolment.recognise(db, evaluators)
    if away := [person.name for person in known if person and person.status != "active"]:
        raise InvalidInput(f"These people are stood down: {listing(away)}. Bring them back first, or leave them out.")
    added = strangers(protocol, [one.name if one else name for one, name in zip(known, evaluators, strict=True)], taken)
    for member, person in zip(added, known, strict=True):
        member.person_id = person.id if person else None
    return added


def strangers(protocol: AnyProtocol, evaluators: int | Sequence[str], taken: Collection[str] = ()) -> list[Member]:
    """Evaluators by name, or so many numbered ones, none of whom is taken for a known person."""
    count = evaluators if isinstance(evaluators, int) else len(evaluators)
    if not 0 <= count <= MOST_EVALUATORS:
        raise InvalidInput(f"A campaign takes up to {MOST_EVALUATORS:,} evaluators at a time.")
    used = set(map(fold, taken))
    if isinstance(evaluators, int):
        numbered = (f"{_NUMBERED}{number}" for number in range(1, count + len(used) + 1))
        names = [name for name in numbered if name not in used][:count]
    else:
        names = [evaluator_name(name) for name in evaluators]
    for name in names:
        if fold(name) in used:
            raise InvalidInput(f"Two evaluators would be called '{name}'. Give each a name of their own.")
        used.add(fold(name))
    status = "candidate" if protocol.settings.qualification else "active"
    return [Member(name, status) for name in names]


def with_judgments(db: Session, campaign: Campaign) -> list[str]:
    """The names that a numbered newcomer must not get: the team's, and those on judgments that were carried over."""
    return db.column("SELECT evaluator FROM evaluator_facts WHERE campaign_id = ?", campaign.id)


def languages_of(db: Session, campaign: Campaign) -> list[str]:
    query = "SELECT DISTINCT language FROM datasets JOIN campaign_datasets ON dataset_id = id WHERE campaign_id = ?"
    return sorted(db.column(query, campaign.id))


def languages_by_evaluator(
    db: Session, protocol: AnyProtocol, added: list[Member], offered: Collection[str]
) -> dict[str, list[str]]:
    """The setting `evaluator_languages`, once known people bring their own spelling and their own languages."""
    spoken: dict[str, list[str]] = protocol.settings.evaluator_languages
    ids = {member.person_id for member in added} - {None}
    if not ids:
        return spoken
    meant = enrolment.recognise(db, list(spoken))
    spellings = [one.name if one and one.id in ids else name for one, name in zip(meant, spoken, strict=True)]
    spoken = dict(zip(spellings, spoken.values(), strict=True))
    for person in everyone(db):
        if person.id in ids and person.languages and person.name not in spoken:
            spoken[person.name] = [language for language in person.languages if language in offered]
            if not spoken[person.name]:
                raise InvalidInput(
                    f"{person.name} judges only {listing(person.languages)}, and these texts are in "
                    f"{listing(sorted(set(offered)))}. Give them that language first, or leave them out."
                )
    return spoken


def confine(db: Session, campaign: Campaign, people: list[Member], language: str) -> Campaign:
    """Keep these people to one language."""
    language, known = languages.normalise(language), languages_of(db, campaign)
    if language not in known:
        raise InvalidInput(f"'{campaign.name}' has no texts in {language}. Its languages: {listing(known)}.")
    own = {person.name: [language] for person in people}
    return store_settings(db, campaign, {"evaluator_languages": campaign.protocol.settings.evaluator_languages | own})


def why_barred(db: Session, protocol: AnyProtocol, people: list[Member], spoken: Collection[str]) -> str | None:
    """Names those whom work elsewhere, on one of these language pairs in either direction, rules out.

    A shared name is enough, also among strangers, since a wrong bar is seen at once and a missed one never is.
    """

    def pair(language: str) -> frozenset[str]:
        return frozenset((languages.source(language), languages.target(language)))

    settings = protocol.settings
    rows = db.rows(
        """SELECT DISTINCT unnest([e.name, coalesce(e.outside_name, e.name)]), d.language, c.name
           FROM campaigns c
           JOIN evaluators e ON e.campaign_id = c.id AND e.status NOT IN ('tester', 'key')
           JOIN campaign_datasets cd ON cd.campaign_id = c.id
           JOIN datasets d ON d.id = cd.dataset_id
           WHERE list_contains($others::VARCHAR[], c.protocol) OR c.name = $edited ORDER BY ALL""",
        others=settings.bar_protocols,
        edited=settings.bar_editors,
    )
    own = settings.evaluator_languages
    pairs = {fold(p.name): set(map(pair, own.get(p.name, spoken))) for p in people if not p.name.startswith(_NUMBERED)}
    found = dict.fromkeys(
        (name, other) for name, language, other in rows if pair(language) in pairs.get(fold(name), ())
    )
    if editors := [name for name, other in found if other == settings.bar_editors]:
        return f"Nobody rates their own texts, and these people edited: {listing(editors)}."
    if names := [f"{name} (in '{other}')" for name, other in found]:
        return (
            "Nobody takes both rating and gap filling on one language pair, as one gives away the other's "
            f"sentences: {listing(names)}."
        )
    return None


def refuse_barred(db: Session, protocol: AnyProtocol, people: list[Member], spoken: Collection[str]) -> None:
    if reason := why_barred(db, protocol, people, spoken):
        raise InvalidInput(reason)
