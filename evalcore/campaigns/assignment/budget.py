"""What an adaptive round wants: the work that was chosen, and then whole segments for as long as the budget lasts.

Those further segments stand in for choices that are still to be made. So progress, hours and staffing read an adaptive
round as they do any other, and no choice can pass the budget.
"""

from collections.abc import Mapping

from evalcore.campaigns.assignment.guide import Purse
from evalcore.campaigns.assignment.workload import Task
from evalcore.protocols.settings import Settings
from evalcore.store.records import Campaign
from evalcore.store.session import Session, among

# Each live test task with its cost, whether it was chosen, and the place of its segment or document in the order.
_TASKS = """
WITH tests AS (FROM items WHERE campaign_id = $id AND purpose = 'test'),
shown AS (
    SELECT i.task_id, i.segment_id,
           i.chosen OR i.id IN (SELECT same_as FROM tests WHERE chosen AND same_as NOTNULL) AS chosen,
           i.id IN (SELECT id FROM live_items WHERE campaign_id = $id) AS is_live,
           if($context AND s.document IS NOT NULL, hash(s.dataset_id, s.document), s.id::UBIGINT) AS unit
    FROM tests i JOIN segments s ON s.id = i.segment_id WHERE i.unasked IS DISTINCT FROM 'shared'
)
SELECT task_id, count(*) FILTER (is_live) * $each AS cost, bool_or(chosen) AS chosen,
       min(min(task_id)) OVER (PARTITION BY any_value(unit)) AS place,
       -- Where all models gave one text, the gate knows the difference without asking.
       $gate AND sum(count(*)) OVER (PARTITION BY any_value(segment_id)) = 1 AS idle
FROM shown GROUP BY task_id QUALIFY cost > 0
"""


def in_judgments(settings: Settings, seconds: float) -> int | None:
    """The lower of the two budgets. Hours also pay for the hidden checks."""
    checks = 1 + settings.damaged_share + settings.repeat_share
    by_hours = [int(settings.budget_hours * 3600 / seconds / checks)] if settings.budget_hours else []
    return min([*by_hours, *filter(None, [settings.budget])], default=None)


def budget_of(db: Session, campaign: Campaign) -> int | None:
    from evalcore.reports.pace import pace  # evaluators' routes start without the reports

    settings = campaign.protocol.settings
    return in_judgments(settings, pace(db, campaign).seconds if settings.budget_hours else 1)


def fit(db: Session, campaign: Campaign) -> Purse:
    """Set every test task's `wanted`."""
    settings, budget = campaign.protocol.settings, budget_of(db, campaign)
    stopped = settings.stop_when_settled and db.value("SELECT settled FROM campaigns WHERE id = ?", campaign.id)
    each = settings.judgments_per_item or 1
    changed, unwanted, spent, rest, whole = db.rows(
        f"""WITH own AS ({_TASKS}), fitted AS (
                SELECT *, chosen IS NULL AND NOT idle AS open,
                       coalesce(sum(cost) FILTER (chosen) OVER (), 0) AS spent,
                       spent + sum(cost) FILTER (open) OVER (ORDER BY place) <= $limit AS affordable,
                       -- A budget in hours may rest on a guess, which only some work can correct.
                       $hours AND spent = 0 AND place = min(place) FILTER (open) OVER () AS is_first,
                       coalesce(chosen, open AND (affordable IS NOT FALSE OR is_first)) AS wants
                FROM own)
            SELECT list(id) FILTER (wants AND wanted <> $each), list(id) FILTER (NOT wants AND wanted <> 0),
                   any_value(spent), sum(cost) FILTER (open), sum(cost)
            FROM fitted JOIN tasks t ON t.id = task_id AND t.campaign_id = $id""",
        id=campaign.id, each=each, gate=settings.goal == "gate", context=bool(settings.context),
        limit=0 if stopped else budget, hours=bool(settings.budget_hours and not stopped),
    )[0]  # fmt: skip
    for ids, wanted in ((changed, each), (unwanted, 0)):
        if ids:
            db.run(f"UPDATE tasks SET wanted = ? WHERE {among('id', ids)}", wanted)
    query = "SELECT model, count(*) FROM items WHERE campaign_id = ? AND chosen GROUP BY model"
    return Purse(budget, int(spent or 0), int(rest or 0), int(whole or 0), dict(db.rows(query, campaign.id)))


def record_choices(db: Session, campaign: Campaign, chosen: Mapping[int, set[str]], tasks: list[Task]) -> None:
    """Store the models that were chosen for some segments. The rest of their `tasks` is wanted no more."""
    if chosen:
        _mark(db, campaign, chosen)
        _release(db, campaign, chosen, tasks)
    if campaign.protocol.settings.repeat_share:  # a repeat counts for the same models as its original
        db.run(
            f"""UPDATE items r SET chosen = false FROM items i
                WHERE r.campaign_id = $1 AND i.campaign_id = $1 AND r.control = 'repeat' AND r.chosen IS NULL
                  AND {among("i.segment_id", {task.items[0].segment_id or 0 for task in tasks})} AND i.purpose = 'test'
                  AND r.segment_id = i.segment_id AND r.model = i.model AND NOT i.chosen""",
            campaign.id,
        )


def _mark(db: Session, campaign: Campaign, chosen: Mapping[int, set[str]]) -> None:
    pairs = [f"{segment}/{model}" for segment, models in chosen.items() for model in models]
    db.run(
        f"""UPDATE items
            SET chosen = list_contains(?, segment_id || '/' || model) IS NOT FALSE
                         OR coalesce(unasked IN ('carried', 'tie'), false)
            WHERE {among("segment_id", chosen)} AND campaign_id = ? AND purpose = 'test' AND chosen IS NULL""",
        pairs, campaign.id,
    )  # fmt: skip


def _release(db: Session, campaign: Campaign, chosen: Mapping[int, set[str]], tasks: list[Task]) -> None:
    spared = []
    for task in tasks:
        models = chosen.get(task.items[0].segment_id or 0)
        if models is None or task.items[0].chosen is not None or not task.id:
            continue
        left = [
            item.id for item in task.items if item.id and item.model and models.isdisjoint((item.model, *item.also))
        ]
        if len(left) == len(task.items):
            spared.append(task.id)
        elif left:  # they leave a shared screen for one that nobody is given
            (home,) = db.new_ids(1)
            db.insert("tasks", [{"id": home, "campaign_id": campaign.id, "kind": "judge", "wanted": 0}])
            db.run(f"UPDATE items SET task_id = ? WHERE {among('id', left)} OR {among('same_as', left)}", home)
    if spared:
        db.run(f"UPDATE tasks SET wanted = 0 WHERE {among('id', spared)}")
