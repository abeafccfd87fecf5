"""The answers that are no scores: how often each option was chosen, and what evaluators wrote."""

import json

import numpy as np
import pandas as pd

from evalcore.protocols.base import Finding
from evalcore.protocols.da.questions import Question
from evalcore.protocols.resampling import units
from evalcore.protocols.settings import Settings
from evalcore.stats.bootstrap import FEWEST_UNITS, bca
from evalcore.stats.sums import tally

MOST_COMMENTS = 2000


def _answers(parts: pd.DataFrame) -> list[str]:
    return [json.loads(detail)["answer"] for detail in parts["detail"]]


def shares(parts: pd.DataFrame, question: Question, settings: Settings) -> Finding:
    """From the parts of one choice."""
    model, models = parts["model"].factorize(sort=True)
    unit, strata = units(parts, settings)
    option = pd.Index(question.choices).get_indexer(pd.Index(_answers(parts)))
    chosen = tally((unit, model, option), None, (len(strata), len(models), len(question.choices)))
    asked = np.broadcast_to(chosen.sum(axis=2, keepdims=True), chosen.shape)
    found = bca(np.stack([100 * chosen, asked], axis=-1).reshape(len(strata), -1, 2), strata=strata)
    table = pd.MultiIndex.from_product([models, question.choices], names=["model", "answer"]).to_frame(index=False)
    table = table.assign(
        percent=found.score, low=found.low, high=found.high, judgments=chosen.sum(axis=0).ravel().astype(int)
    )
    explanation = (
        f"The percentage of each model's judgments that gave each answer to “{question.text}” The range is a 95% "
        f"interval, for these evaluators. It takes {FEWEST_UNITS} documents or segments, and answers that vary."
    )
    return Finding(f"choice_{question.name}", f"Answers for {question.name}", explanation, table)


def comments(parts: pd.DataFrame, ratings: pd.DataFrame) -> Finding:
    """Each beside the main rating of the same judgment, the lowest first."""
    keys = ["answer_id", "model"]
    rated = parts.merge(ratings[[*keys, "numerator"]].rename(columns={"numerator": "rating"}), "left", on=keys)
    shown = rated.sort_values(["rating", "answer_id"], kind="stable").head(MOST_COMMENTS)
    table = shown.assign(comment=_answers(shown), rating=pd.to_numeric(shown["rating"], downcast="integer")).rename(
        columns={"measure": "question"}
    )
    varied = [name for name in ("dataset", "question") if table[name].nunique() > 1]
    explanation = "What evaluators wrote, beside their rating of the same output. The lowest ratings come first."
    if len(parts) > MOST_COMMENTS:
        explanation += f" These are {MOST_COMMENTS:,} of {len(parts):,}; the SQL view comments has them all."
    columns = ["model", "rating", "comment", "evaluator", "segment", *varied]
    return Finding("comments", "Comments", explanation, table[columns].reset_index(drop=True))
