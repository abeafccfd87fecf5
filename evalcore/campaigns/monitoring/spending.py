"""Where an adaptive round's judgments went, and what that saved."""

import numpy as np
import pandas as pd

from evalcore.campaigns.assignment.budget import budget_of
from evalcore.errors import InvalidInput
from evalcore.numbers import counted, duration, fixed
from evalcore.reports import goals
from evalcore.reports.pace import pace
from evalcore.stats.contenders import chances_of_being_best
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session

_BY_MODEL = """
WITH own AS (
    SELECT segment_id, model, 1 / count(*) OVER (PARTITION BY answer_id) AS part FROM judgment_facts
    WHERE campaign_id = $id AND counted AND purpose = 'test' AND NOT carried AND evaluator_id IS NOT NULL
)
SELECT model, count(DISTINCT segment_id) AS segments, coalesce(sum(part), 0) AS judgments
FROM (SELECT DISTINCT model FROM items WHERE campaign_id = $id AND purpose = 'test') LEFT JOIN own USING (model)
GROUP BY model ORDER BY segments DESC, model
"""


@cached
def spending(store: Store, campaign: str) -> pd.DataFrame:
    """By model: its segments, judgments and share of the work. A shared text's judgment is split between its models.

    Where the goal is to find the best, `chance_best` is the policy's own estimate, which steers the work and is no
    test. `attrs` has the `verdict` on the goal, whether it is `settled`, and `notes` on what was spent and saved.
    """
    with store.read() as db:
        found = load_campaign(db, campaign)
        if not found.protocol.settings.is_adaptive:
            raise InvalidInput(f"'{campaign}' has no goal or budget. To see what one would have bought, replay it.")
        table = db.frame(_BY_MODEL, id=found.id)
        notes = _notes(db, found, table)
    standing = goals.standing(store, campaign)
    table["share"] = table["judgments"] / max(1, table["judgments"].sum())
    if found.protocol.settings.goal == "best" and (outlook := goals.outlook(store, campaign)):
        chances = dict(zip(outlook.models, chances_of_being_best(outlook.belief), strict=True))
        table["chance_best"] = table["model"].map(chances).astype(np.float64)
        if not standing.settled:
            pick = outlook.models[outlook.belief.pick[0]]
            notes.insert(
                0, f"If you must choose now, the policy picks {pick}, with a {chances[pick]:.0%} chance of being best."
            )
    table.attrs = {"verdict": standing.sentence, "settled": standing.settled, "notes": notes}
    return table


def _notes(db: Session, campaign: Campaign, models: pd.DataFrame) -> list[str]:
    settings, budget, speed = campaign.protocol.settings, budget_of(db, campaign), pace(db, campaign, [campaign.id])
    done, total, outputs, segments, unused, stopped = db.rows(
        """SELECT sum(done), sum(total), count(*), count(DISTINCT segment_id),
                  count(DISTINCT segment_id) - count(DISTINCT segment_id) FILTER (total > 0),
                  (SELECT settled FROM campaigns WHERE id = $1)
           FROM coverage WHERE campaign_id = $1""",
        campaign.id,
    )[0]
    if not done:
        return []
    whole = outputs * (settings.judgments_per_item or 1)
    notes = [
        f"{counted(done, 'judgment')} {'is' if done == 1 else 'are'} in"
        + f", of a budget of {budget or 0:,}" * bool(budget)
        + "."
    ]
    if stopped and settings.stop_when_settled:
        notes.append(
            "The round has stopped by itself" + ", and people are finishing what they hold" * (done < total) + "."
        )
    elif done >= total:
        more = "Raise the budget" if unused and budget else "Add segments"
        notes.append(
            f"{'The budget is spent' if unused and budget else 'Every segment has been used'}. {more} to go on."
        )
    if done >= total and whole > done:
        hours = duration(speed.hours(whole - done))
        notes.append(f"Judging everything would have taken {whole:,} judgments, or about {hours} more.")
    if settings.goal == "best" and len(models) > 2:
        runner_up = int(models["segments"].iloc[1])
        if (even := round(runner_up * whole / segments)) > 1.05 * done:
            notes.append(
                f"The two most judged models have {counted(runner_up, 'segment')} or more each. For that an even split "
                f"needs about {even:,} judgments, {fixed(even / done, 1)} times as many."
            )
    return notes
