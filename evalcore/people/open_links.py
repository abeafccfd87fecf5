"""A campaign's one link for a crowd. It signs nobody in: it only lets a newcomer ask for a place."""

from evalcore.errors import NotAllowed
from evalcore.people import links
from evalcore.store.database import Store
from evalcore.store.records import load_campaign
from evalcore.store.session import Session


def _issued(db: Session, campaign: str) -> list[str | None]:
    """The campaign's tokens, the working one first. A revoked one is None."""
    query = "SELECT if(revoked_at IS NULL, token, NULL) FROM links WHERE campaign_id = ? ORDER BY 1 NULLS LAST"
    return db.column(query, load_campaign(db, campaign).id)


def _replace(db: Session, campaign: str) -> str:
    campaign_id = load_campaign(db, campaign).id
    links.revoke(db, "campaign_id", campaign_id)
    return links.issue(db, "crowd", campaign_id=campaign_id)


def open_link(store: Store, campaign: str) -> str | None:
    """The link through which anyone may join, up to the campaign's `join_limit`. None once it is revoked."""
    with store.read() as db:
        tokens = _issued(db, campaign) or store.write(lambda db: _issued(db, campaign) or [_replace(db, campaign)])
        return tokens[0] and links.addresses(db, [tokens[0]], "join")[0]


def reissue_open_link(store: Store, campaign: str) -> str:
    """A new open link. The old one admits nobody more."""
    return store.write(lambda db: links.addresses(db, [_replace(db, campaign)], "join")[0])


def revoke_open_link(store: Store, campaign: str) -> None:
    """Admit nobody more. Those who have joined carry on."""

    def end(db: Session) -> None:
        _replace(db, campaign)  # so that `open_link` will not make a first one
        links.revoke(db, "campaign_id", load_campaign(db, campaign).id)

    store.write(end)


def follow_open_link(store: Store, token: str) -> tuple[int, bool]:
    """The campaign's id, and whether this link still admits newcomers."""
    with store.read() as db:
        found = db.rows("SELECT campaign_id, revoked_at IS NULL FROM links WHERE token = ? AND role = 'crowd'", token)
    if not found:
        raise NotAllowed(links.BROKEN)
    return found[0][0], found[0][1]
