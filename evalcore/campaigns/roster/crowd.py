"""Newcomers who arrive through a campaign's open link."""

from collections.abc import Sequence
from datetime import timedelta

from evalcore.campaigns import people
from evalcore.campaigns.assignment import heartbeat
from evalcore.campaigns.changes.team import enlist
from evalcore.campaigns.outcomes import ENDED, key_is_ready, outcomes
from evalcore.campaigns.session.wording import translatable
from evalcore.errors import NotAllowed
from evalcore.people.enrolment import enrol, mark_strangers
from evalcore.people.sessions import lost_worker, remember_worker
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session, now
from evalcore.text import fold

# A platform counts its own places, and sends a replacement as soon as someone gives up, without telling us.
PLATFORM_IDLE = timedelta(minutes=5)
MOST_JOINERS_A_PLACE = 20

_FULL = translatable("This study is full. Thank you for your interest.")
_BARRED = translatable("You took part in a related study, so you cannot join this one. Thank you all the same.")
_JOINED_ALREADY = translatable("You have already joined. Use the browser that you began in, or ask for your own link.")
_PAUSED = translatable("This study is paused. This page lets you in when it carries on.")
_NOT_READY = translatable("This study has not started yet. This page lets you in when it does.")
CLOSED = translatable("This study is no longer taking new people.")
_FULL_FOR_NOW = translatable("This study is full just now. This page lets you in if a place comes free.")


class NoPlaceYet(NotAllowed):
    """Nobody can join now, but waiting may help."""


def join(store: Store, campaign_id: int, participant: str | None = None, keys: Sequence[str] = ()) -> int:
    """A new evaluator, named by the crowd platform's id if there is one. It never returns an existing one.

    `keys` are secrets by which the same worker is known when they come back.
    """

    def admit(db: Session) -> int:
        heartbeat.make_up_for_outage(db)
        campaign = load_campaign(db, campaign_id)
        _check_welcome(db, campaign, participant)
        return _enlist(db, campaign, participant, keys)

    with store.read() as db:  # those who wait for a place ask often, and should not hold up the writer
        _check_welcome(db, load_campaign(db, campaign_id), participant)
    return store.write(admit)


def rejoin(store: Store, campaign_id: int, participant: str | None, keys: Sequence[str]) -> None:
    """If a restore lost the worker with these `keys`, bring them back. They had a place, so they need no free one."""

    def readmit(db: Session) -> None:
        if id_ := lost_worker(db, keys):
            _enlist(db, load_campaign(db, campaign_id), participant, keys, id_)

    with store.read() as db:
        is_lost = lost_worker(db, keys)
    if is_lost:
        store.write(readmit)


def _enlist(
    db: Session, campaign: Campaign, participant: str | None, keys: Sequence[str], id_: int | None = None
) -> int:
    taken = _other_names(db, campaign, participant) + ([] if participant else people.with_judgments(db, campaign))
    (member,) = people.strangers(campaign.protocol, [participant] if participant else 1, taken)
    if people.why_barred(db, campaign.protocol, [member], people.languages_of(db, campaign)):
        raise NotAllowed(_BARRED)
    member.id = id_ or db.new_ids(1)[0]
    row = {"id": member.id, "campaign_id": campaign.id, "name": member.name, "status": member.status, "joined": True}
    db.insert("evaluators", [row])
    enrol(db, [member.id])
    mark_strangers(db, [member.id], "crowd")
    enlist(db, campaign, [member])
    remember_worker(db, member.id, keys)
    return member.id


def _other_names(db: Session, campaign: Campaign, participant: str | None) -> list[str]:
    """The names that are in use. Raises if the participant's is among them."""
    query = "SELECT name, outside_name FROM evaluators WHERE campaign_id = ? AND status NOT IN ('tester', 'key')"
    taken = [name for row in db.rows(query, campaign.id) for name in row if name]
    if participant and fold(participant) in map(fold, taken):
        raise NotAllowed(_JOINED_ALREADY)
    return taken


def _check_welcome(db: Session, campaign: Campaign, participant: str | None) -> None:
    """Raises unless there is a place."""
    _other_names(db, campaign, participant)
    if campaign.state == "paused":
        raise NoPlaceYet(_PAUSED)
    if campaign.state != "open":
        raise NotAllowed(CLOSED)
    # Nobody is there to make the key, so a newcomer would wait in a place that they are being paid for.
    if campaign.protocol.settings.qualification_mark is not None and not key_is_ready(db, campaign.id):
        raise NoPlaceYet(_NOT_READY)
    joined = db.value("SELECT count(*) FROM evaluators WHERE campaign_id = ? AND joined", campaign.id)
    places = campaign.protocol.settings.join_limit
    if joined >= places * MOST_JOINERS_A_PLACE:
        raise NotAllowed(_FULL)
    if joined >= places:
        _check_for_freed_place(db, campaign, from_platform=bool(participant))


def _check_for_freed_place(db: Session, campaign: Campaign, *, from_platform: bool) -> None:
    """A place is used up by finishing, and held by whoever was at work lately. An idle holder may still carry on."""
    settings = campaign.protocol.settings
    lease = timedelta(minutes=settings.lease_minutes)
    since = now() - (min(lease, PLATFORM_IDLE) if from_platform else lease)
    crowd = [one for one in outcomes(db, campaign).values() if one.crowd and not one.excluded]
    finished = sum(one.state == "finished" for one in crowd)
    holding = sum(one.state == "waiting" or (one.state not in ENDED and one.last_seen > since) for one in crowd)
    if finished >= settings.join_limit:
        raise NotAllowed(_FULL)
    if finished + holding >= settings.join_limit:
        raise NoPlaceYet(_FULL_FOR_NOW)


def campaign_wording(store: Store, campaign_id: int) -> dict[str, str]:
    """The campaign's translations of what evaluators read."""
    with store.read() as db:
        return dict(load_campaign(db, campaign_id).protocol.settings.wording)
