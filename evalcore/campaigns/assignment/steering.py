"""Keeps an adaptive round's guide up to date. It lives in memory, and is worked out again from the judgments."""

from dataclasses import replace
from threading import Lock
from weakref import WeakKeyDictionary

from evalcore.campaigns.assignment import budget
from evalcore.campaigns.assignment.guide import Guide
from evalcore.campaigns.assignment.policies import Deal
from evalcore.errors import InvalidInput
from evalcore.stats import contenders
from evalcore.store.database import Store
from evalcore.store.records import Campaign
from evalcore.store.session import Session

_NEWS = 0.03  # the growth in judgments at which the results are looked at again
_SMALL = 10_000  # judgments, up to which any edit to the database is a reason to look
_SLACK = 0.01  # of a large budget: how much may be freed before further segments are wanted for it


class Steering:
    """`look` runs on an evaluator's own thread, so the writer never waits for statistics. The rest is the writer's."""

    def __init__(self) -> None:
        self._looking = Lock()
        self._seen: tuple[int, object] = (0, None)
        self._advice, self._purse = Guide(), Guide().purse
        self._settled, self._is_fitted, self._freed = False, False, 0

    def look(self, store: Store, campaign: Campaign) -> None:
        settings = campaign.protocol.settings
        with store.read() as db:
            count = db.value("SELECT count(*) FROM answers WHERE campaign_id = ?", campaign.id)
        with self._looking:
            # Answers that were under way can unsettle a round, which must then go on.
            state = settings, store.edition if self._settled or count < _SMALL else None
            before, was = self._seen
            if state == was and count <= before * (1 + _NEWS * (not self._settled)):
                return
            self._advice, settled = _advice(store, campaign)
            is_same = state == was and settled == self._settled and not settings.budget_hours
            self._seen, self._settled = (count, state), settled
            self._is_fitted = self._is_fitted and is_same

    def guide(self, db: Session, campaign: Campaign) -> Guide:
        if not self._is_fitted:
            self._fit(db, campaign)
        return replace(self._advice, purse=self._purse)

    def record(self, db: Session, campaign: Campaign, deal: Deal) -> None:
        budget.record_choices(db, campaign, deal.chosen, deal.work.tests)
        before, after = self._purse, deal.guide.purse if deal.guide else self._purse
        self._purse, self._freed = after, self._freed + before.rest - after.rest - (after.spent - before.spent)
        limit = after.budget or 0
        if limit and self._freed > max(0, min(_SLACK * (limit - _SMALL), (limit - after.spent) / 2)):
            self._fit(db, campaign)

    def _fit(self, db: Session, campaign: Campaign) -> None:
        self._is_fitted, self._freed = True, 0
        db.run("UPDATE campaigns SET settled = $1 WHERE id = $2 AND settled <> $1", self._settled, campaign.id)
        self._purse = budget.fit(db, campaign)


def _advice(store: Store, campaign: Campaign) -> tuple[Guide, bool]:
    """The guide, and whether to stop."""
    from evalcore.reports import goals  # statistics take a while to load, and most rounds never need them here

    settings = campaign.protocol.settings
    guide = Guide(ranked=() if settings.goal == "best" else None, always=frozenset(filter(None, [settings.baseline])))
    try:
        if settings.goal == "best" and (outlook := goals.outlook(store, campaign.name)):
            places = contenders.places(outlook.belief, settings.margin or 0)[0]
            ranked = tuple(outlook.models[index] for index in places.argsort())
            guide = replace(
                guide, ranked=ranked, judged=dict(zip(outlook.models, outlook.belief.judged[0], strict=True))
            )
        if not settings.stop_when_settled or goals.is_complete(store, campaign.name):
            return guide, False
        standing = goals.standing(store, campaign.name)
    except InvalidInput:  # results that cannot be given must not keep people from their work
        return guide, False
    return replace(guide, never=standing.finished_with), standing.settled


_STEERINGS: WeakKeyDictionary[Store, dict[int, Steering]] = WeakKeyDictionary()
_FINDING = Lock()


def steering_of(store: Store, campaign: Campaign) -> Steering | None:
    """Brought up to date, if the round is adaptive."""
    if not campaign.protocol.settings.is_adaptive:
        return None
    with _FINDING:
        steering = _STEERINGS.setdefault(store, {}).setdefault(campaign.id, Steering())
    steering.look(store, campaign)
    return steering
