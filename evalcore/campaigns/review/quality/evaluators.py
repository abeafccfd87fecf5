"""One row per evaluator, with every check and its flags."""

import pandas as pd

from evalcore.campaigns.assignment.ledger import EXCLUDED_EVALUATORS
from evalcore.campaigns.review.quality import checks, flags
from evalcore.campaigns.review.quality.scores import judgment_scores, raw_measures
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session

# The sides of a comparison are one answer.
_FIRST_OF_EACH_SCREEN = (
    "SELECT evaluator_id, arg_min(answer, id) AS answer FROM given GROUP BY evaluator_id, assignment_id"
)


@cached
def evaluator_quality(store: Store, campaign: str) -> pd.DataFrame:
    """Harshness, agreement with others, controls, self-consistency, speed and flags, on the main measure."""
    with store.read() as db:
        found = load_campaign(db, campaign)
        measure = raw_measures(found.protocol)[0]
        scores = judgment_scores(store, found, measure)
        table = _habits(db, found)
        calibrated = _calibration(store, db, found)
    # In hundredths of each question's scale, so that one threshold serves a Likert scale too.
    points = calibrated["measure"].map({each.name: each.point for each in found.protocol.measures()}).astype(float)
    missed = (calibrated["distance"] / points).groupby(calibrated["evaluator"]).max().rename("calibration_distance")
    better = 1 if measure.higher_is_better else -1
    mean = scores["score"].where(scores["purpose"] == "test").groupby(scores["evaluator"]).mean().rename("mean")
    for result in (
        mean, checks.against_others(scores, better), checks.damage_test(scores, better),
        checks.self_consistency(scores), missed,
    ):  # fmt: skip
        table = table.join(result.set_axis(result.index.astype("str")))
    counts = ["shared", "damaged_pairs", "repeats"]
    table[counts] = table[counts].fillna(0).astype(int)
    table["damage_test"] = [flags.damage_verdict(row) for row in table.itertuples()]
    table["flags"] = ["; ".join(raised) for raised in flags.flags(table)]
    return table.drop(columns=["due", "answered"]).reset_index()


def flagged_evaluators(store: Store, campaign: str) -> pd.DataFrame:
    """Those with a flag whose judgments still count."""
    table = evaluator_quality(store, campaign)
    flagged = table[(table["flags"] != "") & (table["status"] != "excluded")]
    return flagged[["evaluator", "flags"]].rename(columns={"flags": "flag"}).reset_index(drop=True)


@cached
def calibration(store: Store, campaign: str) -> pd.DataFrame:
    """Each evaluator's calibration mean, its distance from the expected scores, and its drift between series."""
    with store.read() as db:
        return _calibration(store, db, load_campaign(db, campaign))


def _calibration(store: Store, db: Session, campaign: Campaign) -> pd.DataFrame:
    columns = ["evaluator", "measure", "mean", "expected", "distance", "drift"]
    if not db.value("SELECT 1 FROM items WHERE campaign_id = ? AND purpose = 'calibration' LIMIT 1", campaign.id):
        return pd.DataFrame(columns=columns).astype(dict.fromkeys(columns[2:], float))
    tables = [
        checks.calibration(judgment_scores(store, campaign, measure)).assign(measure=measure.name)
        for measure in raw_measures(campaign.protocol)
    ]
    table = pd.concat(tables).reset_index().astype({"evaluator": "str"})
    return table.sort_values("evaluator", kind="stable", ignore_index=True)[columns]


def _habits(db: Session, campaign: Campaign) -> pd.DataFrame:
    return db.frame(
        f"""WITH given AS (
               SELECT a.evaluator_id, hash(a.answer) AS answer, a.seconds, a.id, a.assignment_id
               FROM answers a JOIN items i ON i.id = a.item_id
               WHERE a.campaign_id = $id AND i.campaign_id = $id AND a.latest AND i.purpose = 'test'
                 AND a.copied_id IS NULL AND a.origin <> 'identical'
           ), speed AS (
               SELECT evaluator_id, count(*) AS judgments, median(seconds) FILTER (seconds > 0) AS seconds
               FROM given GROUP BY ALL
           ), chosen AS (
               {"FROM given" if campaign.protocol.rates_outputs_singly else _FIRST_OF_EACH_SCREEN}
           ), commonest AS (
               SELECT evaluator_id, max(times) / sum(times) AS same_answer
               FROM (SELECT evaluator_id, count(*) AS times FROM chosen GROUP BY evaluator_id, answer) GROUP BY ALL
           ), screens AS (
               SELECT evaluator_id, bool_or(state = 'open') AS due, count(*) FILTER (state = 'done') AS answered,
                      count(*) FILTER (state = 'abandoned') AS skipped
               FROM assignments WHERE campaign_id = $id GROUP BY ALL
           )
           SELECT e.name AS evaluator,
                  CASE WHEN e.id IN {EXCLUDED_EVALUATORS} THEN 'excluded' ELSE e.status END AS status,
                  coalesce(judgments, 0) AS judgments, seconds, same_answer,
                  coalesce(skipped, 0) AS skipped, coalesce(answered, 0) AS answered, coalesce(due, false) AS due
           FROM evaluators e
           LEFT JOIN speed ON speed.evaluator_id = e.id
           LEFT JOIN screens ON screens.evaluator_id = e.id
           LEFT JOIN commonest ON commonest.evaluator_id = e.id
           WHERE e.campaign_id = $id AND e.status NOT IN ('tester', 'key') ORDER BY e.id""",
        id=campaign.id,
    ).set_index("evaluator")
