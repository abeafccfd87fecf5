"""Fills an empty database with three releases and a round of each protocol, mostly judged by simulated evaluators."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any, NamedTuple

import pandas as pd

from evalcore.api.project import Project
from evalcore.demo import releases, texts
from evalcore.demo.simulation import simulate
from evalcore.formats.source import Upload

VISITOR = "You"
# Each simulated evaluator's leniency, seconds an item, and the share of their work that is done.
_TEAM = {
    "Simulated Amal": (0.03, 14, 1.0), "Simulated Bo": (-0.1, 22, 1.0), "Simulated Chidi": (0.0, 17, 1.0),
    "Simulated Dana": (0.05, 11, 0.8), "Simulated Eli": (-0.02, 19, 0.6),
}  # fmt: skip
_CALIBRATION = [
    {"reference": "The museum is closed on Mondays.", "output": "The museum does not open on Mondays.",
     "expected": {"adequacy": 90, "fluency": 90}},
    {"reference": "The train left ten minutes late.", "output": "The train is leave ten minute lately.",
     "expected": {"adequacy": 70, "fluency": 55}},
]  # fmt: skip


class Round(NamedTuple):
    name: str
    preset: str
    datasets: list[str]
    settings: dict[str, Any]


# The last is the one that the pages open on.
ROUNDS = [
    Round("Choosing the better text (pairwise)", "pairwise", ["News, Arabic to English"], {}),
    Round("Putting texts in order (ranking)", "ranking", ["News, Chinese to English"], {}),
    Round("Spans and a score (ESA)", "esa", ["News, English to Arabic"], {"context": 2}),
    Round("Post-editing", "pe", ["News, Chinese to English"], {}),
    Round("Gap filling (GF)", "gf", ["News, Arabic to English"], {}),
    Round("Rating (DA)", "da", ["News, Chinese to English"],
          {"judgments_per_item": 3, "repeat_share": 0.1, "damaged_share": 0.25, "calibration": _CALIBRATION}),
    Round("Data-to-text errors (MQM)", "mqm-data-to-text", ["Guidebook walks"], {"segments": 30, "disagreement": 80}),
    Round("Translation errors (MQM)", "mqm-wmt21",
          ["News, Chinese to English", "News, English to Arabic", "News, English to Chinese"], {}),
]  # fmt: skip


def prepare(project: Project) -> str | None:
    """Build whatever is missing, and return the visitor's link, which leads to every round, unless it was revoked."""
    datasets: dict[str, tuple[str, Callable[[], pd.DataFrame]]] = {
        "News, Chinese to English": ("zh-en", partial(texts.news, "zh", "en")),
        "News, Arabic to English": ("ar-en", partial(texts.news, "ar", "en")),
        "News, English to Arabic": ("en-ar", partial(texts.news, "en", "ar")),
        "News, English to Chinese": ("en-zh", partial(texts.news, "en", "zh")),
        "Guidebook walks": ("en", texts.walks),
    }
    for name in [name for name in datasets if name not in set(project.datasets()["dataset"])]:
        language, table = datasets[name]
        project.import_dataset(Upload(f"{name}.parquet", table().to_parquet()), name, language)
    releases.prepare(project)
    present = set(project.campaigns()["campaign"])
    for round_ in ROUNDS:
        if round_.name not in present:
            _run(project, round_)
    links = project.links(ROUNDS[-1].name)
    return next(iter(links["link"][links["evaluator"] == VISITOR]), None)


def _run(project: Project, round_: Round) -> None:
    plan = project.create_campaign(round_.name, round_.datasets, round_.preset, [VISITOR, *_TEAM], round_.settings)
    screens = dict(zip(plan.shares["evaluator"], plan.shares["screens"], strict=True))
    for turn, (name, (leniency, seconds, share)) in enumerate(reversed(_TEAM.items())):
        simulate(
            project.store, round_.name, name, partial(_opinion, leniency),
            screens=round(screens[name] * share), seconds=seconds, ended_ago=60 + 600 * turn,
        )  # fmt: skip


def _opinion(leniency: float, model: str | None, rng: Random) -> float:
    return texts.MODELS.get(model or "", 0.3) + leniency
