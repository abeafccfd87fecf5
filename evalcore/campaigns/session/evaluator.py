"""The evaluator behind a request."""

from dataclasses import dataclass
from functools import lru_cache

from evalcore.errors import NotAllowed
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign


@dataclass(frozen=True)
class Evaluator:
    id: int
    name: str
    status: str
    campaign: Campaign
    excluded: bool

    @property
    def key(self) -> str:
        """Unique across databases: what a browser keeps may outlive the database served at this address."""
        return f"{self.id}-{self.campaign.created_at:%Y%m%d%H%M%S%f}"

    @property
    def trains(self) -> bool:
        """Whether each practice answer is followed by the key."""
        return bool(self.campaign.protocol.settings.qualification) and self.status != "key"


def load_evaluator(store: Store, evaluator_id: int) -> Evaluator:
    return _remembered(store, store.edition, evaluator_id)


@lru_cache(maxsize=4096)
def _remembered(store: Store, edition: int, evaluator_id: int) -> Evaluator:
    """Every request needs this, and only a manager's change, which makes a new edition, alters it."""
    with store.read() as db:
        found = db.rows(
            """SELECT name, status, campaign_id,
                      EXISTS (FROM exclusions WHERE evaluator_id = e.id AND lifted_at IS NULL)
               FROM evaluators e WHERE id = ?""",
            evaluator_id,
        )
        if not found:
            raise NotAllowed("This link no longer belongs to anyone.")
        name, status, campaign_id, excluded = found[0]
        return Evaluator(evaluator_id, name, status, load_campaign(db, campaign_id), excluded)
