"""Newcomers who arrive through a campaign's open link."""

from evalcore.campaigns import people
from evalcore.campaigns.changes.team import enlist
from evalcore.errors import NotAllowed
from evalcore.people.enrolment import mark_strangers
from evalcore.store.database import Store
from evalcore.store.records import load_campaign
from evalcore.store.session import Session


def join(store: Store, campaign_id: int, participant: str | None = None) -> int:
    """A new evaluator, named by the crowd platform's id if there is one. It never returns an existing one."""

    def admit(db: Session) -> int:
        campaign = load_campaign(db, campaign_id)
        joined = db.value("SELECT count(*) FROM evaluators WHERE campaign_id = ? AND joined", campaign_id)
        if campaign.state != "open":
            raise NotAllowed("This study is not taking new people at the moment.")
        if joined >= campaign.protocol.settings.join_limit:
            raise NotAllowed("This study is full. Thank you for your interest.")
        query = "SELECT name FROM evaluators WHERE campaign_id = ? AND status NOT IN ('tester', 'key')"
        taken = db.column(query, campaign_id)
        if participant and participant.strip().casefold() in map(str.casefold, taken):
            raise NotAllowed("You have already joined. Use the browser that you began in, or ask for your own link.")
        (person,) = people.strangers(campaign.protocol, [participant] if participant else 1, taken)
        if people.why_barred(db, campaign.protocol, [person], people.languages_of(db, campaign)):
            raise NotAllowed("You took part in a related study, so you cannot join this one. Thank you all the same.")
        enlist(db, campaign, [person])
        db.run("UPDATE evaluators SET joined = true WHERE id = ?", person.id)
        assert person.id
        mark_strangers(db, [person.id], "crowd")
        return person.id

    return store.write(admit)
