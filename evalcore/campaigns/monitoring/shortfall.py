"""The work that nobody on a campaign's team can take, and how many more people it needs."""

from collections import Counter
from typing import NamedTuple

from evalcore.campaigns.assignment.ledger import EXCLUDED_EVALUATORS
from evalcore.campaigns.assignment.policies import policy_of
from evalcore.campaigns.outcomes import outcomes
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session

_TEAM = f"""SELECT id, name, status, joined AND reached_end AS gone FROM evaluators
            WHERE campaign_id = $id AND status IN ('active', 'candidate') AND id NOT IN {EXCLUDED_EVALUATORS}"""

# A place is what one person can fill once: a task, or a segment where it is met only once.
_PLACES = f"""
WITH short AS (
    SELECT language, task_id, if($once, segment_id, task_id) AS place, max(missing) AS missing, count(*) AS items
    FROM coverage WHERE campaign_id = $id GROUP BY ALL
), inside AS (
    SELECT place, count(DISTINCT evaluator_id) AS inside FROM holdings JOIN short USING (task_id)
    WHERE $later AND campaign_id = $id AND evaluator_id IN (SELECT id FROM ({_TEAM}) WHERE NOT gone) GROUP BY ALL
)
SELECT language, missing, items, coalesce(inside, 0), count(*)
FROM (SELECT language, place, sum(missing) AS missing, max(items) AS items FROM short GROUP BY ALL HAVING sum(missing))
LEFT JOIN inside USING (place) GROUP BY ALL
"""


class Shortfall(NamedTuple):
    judgments: int
    people: int


def shortfall(db: Session, campaign: Campaign) -> Shortfall:
    """A fixed plan has dealt all that it can. Work that waits in a pool, or for candidates, may yet find someone."""
    settings = campaign.protocol.settings
    team = db.rows(f"FROM ({_TEAM}) WHERE NOT gone", id=campaign.id)
    is_waiting = any(status == "candidate" for _, _, status, _ in team) or campaign.state in ("closed", "archived")
    later = is_waiting or policy_of(settings).on_demand
    places = db.rows(_PLACES, id=campaign.id, once=campaign.protocol.once_per_segment, later=later)
    crowd = outcomes(db, campaign).values() if settings.join_limit else ()
    # A drop-out's place on the open link is refilled.
    joined = sum(one.crowd and not one.excluded and one.state not in ("dropped_out", "removed") for one in crowd)
    newcomers, spoken = max(0, settings.join_limit - joined), settings.evaluator_languages
    judgments = screens = 0
    people: Counter[str] = Counter()
    for language, missing, items, inside, count in places:
        able = newcomers + sum(language in spoken.get(name, [language]) for _, name, _, _ in team) if later else 0
        beyond = max(0, missing - max(0, able - inside))
        judgments, screens = judgments + beyond * items * count, screens + beyond * count
        people[language] = max(people[language], beyond)
    if (limit := settings.work_limit) and places:
        held = f"""SELECT count(DISTINCT h.id) FROM holdings h JOIN items i USING (campaign_id, task_id)
                   WHERE campaign_id = $id AND purpose = 'test'
                     AND evaluator_id IN (SELECT id FROM ({_TEAM}) WHERE NOT gone)"""
        room = max(0, (len(team) + newcomers) * limit - db.value(held, id=campaign.id))
        wanted = sum(missing * count for _, missing, _, _, count in places)
        if wanted - room > screens:
            screens = wanted - room
            judgments = screens * sum(missing * items * count for _, missing, items, _, count in places) // wanted
        return Shortfall(judgments, max(people.total(), -(-screens // limit)))
    return Shortfall(judgments, people.total())


def work_without_people(store: Store, campaign: str) -> Shortfall:
    """How many judgments nobody on the team can take, and how many more people they need."""
    with store.read() as db:
        return shortfall(db, load_campaign(db, campaign))
