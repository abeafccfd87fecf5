"""What a server does for its campaigns by itself."""

from contextlib import AbstractContextManager

from evalcore.campaigns.assignment import backlog, heartbeat
from evalcore.store.database import Store
from evalcore.store.repeating import repeating


def attend(store: Store) -> None:
    heartbeat.beat(store)
    backlog.catch_up(store)


def automatic(store: Store) -> AbstractContextManager[None]:
    seconds = heartbeat.EVERY.total_seconds()
    return repeating(lambda: attend(store), seconds, "Keeping leases and assignments up to date", at_once=True)
