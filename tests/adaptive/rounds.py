"""Datasets whose models' qualities are known, and a team that works on them in turns."""

from random import Random

import pandas as pd

from evalcore.demo.simulation import simulate
from evalcore.formats.source import Upload
from tests.support import rows, table

QUALITY = {"alpha": 0.8, "beta": 0.72, "gamma": 0.5, "delta": 0.45, "omega": 0.3}


def add_texts(project, segments=60, models=tuple(QUALITY), shared=0.0, name="news", language="de-en"):
    """`shared` is the share of outputs that repeat the text of the model before."""
    texts, rng = table(segments, models, documents=segments // 2), Random(3)
    for row in texts.index:
        if row % len(models) and rng.random() < shared:
            texts.loc[row, "output"] = texts.loc[row - 1, "output"]
    project.import_frame(texts, name, language)
    return texts


def add_metric(project, scores: pd.DataFrame, dataset="news"):
    project.import_scores(Upload("scores.csv", scores.to_csv(index=False).encode()), dataset)


def work(project, campaign, quality=QUALITY, turns=1000, screens=12):
    """Everyone does a few screens in turn, until nobody is given any."""
    names = project.links(campaign)["evaluator"]
    for _ in range(turns):
        opinion = lambda model, rng: quality[model] + rng.gauss(0, 0.05)  # noqa: E731
        if not sum(simulate(project.store, campaign, name, opinion, screens=screens) for name in names):
            return


def paid(project):
    query = "SELECT count(*) FROM judgment_facts WHERE own AND purpose = 'test'"
    return rows(project, query)[0][0]
