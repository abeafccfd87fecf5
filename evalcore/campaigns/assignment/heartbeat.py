"""Stops the leases' clock while the server is down, asleep or unable to write, since nobody can work then."""

from datetime import timedelta

from evalcore.campaigns.assignment import ledger
from evalcore.store.database import Store
from evalcore.store.records import load_campaign
from evalcore.store.session import Session, now

EVERY = timedelta(minutes=1)
_LEASING = """SELECT id FROM campaigns WHERE state = 'open' AND id IN (
                  SELECT campaign_id FROM assignments WHERE state = 'open' AND leased_until > ?)"""


def beat(store: Store) -> None:
    """For a server, once in `EVERY`. While no lease runs it writes nothing, so an idle database needs no backups."""

    def write(db: Session) -> None:
        db.run("UPDATE heartbeat SET beat_at = coalesce(beat_at, ?)", now())
        make_up_for_outage(db)

    with store.read() as db:
        last = db.value("SELECT beat_at FROM heartbeat")
        is_needed = last is None or db.column(_LEASING, last)
    if is_needed:
        store.write(write)


def make_up_for_outage(db: Session) -> None:
    """Call this before acting on a lease's end. It does nothing in a database that has never been served."""
    last = db.value("SELECT beat_at FROM heartbeat")
    silence = now() - last if last else timedelta()
    if silence > 2 * EVERY:
        for campaign_id in db.column(_LEASING, last):
            ledger.postpone_leases(db, load_campaign(db, campaign_id), last)
    if silence > EVERY / 2:
        db.run("UPDATE heartbeat SET beat_at = ?", now())
