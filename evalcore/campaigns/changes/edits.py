"""The one way in which a manager's change is made: edit what is wanted, reconcile, and say what came of it."""

from collections.abc import Callable, Iterable

from evalcore.campaigns.assignment import backlog
from evalcore.campaigns.assignment.ledger import has_plan
from evalcore.campaigns.assignment.reconcile import Scope
from evalcore.campaigns.changes.effects import Effect, effect_since, standing
from evalcore.campaigns.design.double_judging import keep_twice
from evalcore.campaigns.design.feasibility import Obstacle
from evalcore.errors import InvalidInput
from evalcore.store.bulk import in_bulk
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session, now, to_json

# It raises to refuse the change, and returns None if nobody's work can be affected.
Edit = Callable[[Session, Campaign], Scope | None]


@in_bulk()
def make(store: Store, campaign: str, edit: Edit) -> Effect:
    def apply(db: Session) -> None:
        if (scope := edit(db, load_campaign(db, campaign))) is not None:
            keep_twice(db, load_campaign(db, campaign), scope.segments)
            backlog.defer(db, before.campaign.id, scope)

    with store.read() as db:
        before = standing(db, campaign)
    store.write(apply)
    backlog.catch_up(store, before.campaign.id)
    with store.read() as db:
        return effect_since(db, before)


def require_plan(db: Session, campaign: Campaign) -> None:
    if not has_plan(db, campaign):
        raise InvalidInput(
            f"'{campaign.name}' holds imported judgments and hands out no work. Start a campaign on its dataset."
        )


def refuse(obstacles: Iterable[Obstacle], standing: Iterable[Obstacle] = ()) -> None:
    """Hold a change to a launch's rules, but for the obstacles that stood before it."""
    known = {obstacle.message for obstacle in standing}
    if messages := [obstacle.message for obstacle in obstacles if obstacle.message not in known]:
        raise InvalidInput(" ".join(messages))


def remember(db: Session, campaign: Campaign, kind: str, **subject: object) -> None:
    """Add a change to the campaign's history, where it can be undone."""
    row = {"id": db.new_ids(1)[0], "campaign_id": campaign.id, "kind": kind, "made_at": now()}
    db.insert("changes", [row | {"subject": to_json(subject)}])
