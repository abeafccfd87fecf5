"""The demo's datasets, with outputs from three invented models."""

import re
import tomllib
from pathlib import Path
from random import Random

import pandas as pd

# How often each invented model gets a choice right.
MODELS = {"Aurora": 0.88, "Boreal": 0.76, "Cirrus": 0.55}


def render(template: str, skill: float, rng: Random) -> str:
    def choose(match: re.Match[str]) -> str:
        right, *wrong = match[1].split("|")
        return right if rng.random() < skill else rng.choice(wrong)

    return re.sub(r"\{(.*?)\}", choose, template)


def _rows(shared: dict[str, object], template: str, rng: Random) -> list[dict[str, object]]:
    shared = shared | {"reference": render(template, 1, rng)}
    return [shared | {"model": model, "output": render(template, skill, rng)} for model, skill in MODELS.items()]


def articles() -> dict[str, list[dict[str, str]]]:
    """Each article's sentences, as a template in each language."""
    return tomllib.loads(Path(__file__).with_name("news.toml").read_text(encoding="utf-8"))


def news(source: str, target: str) -> pd.DataFrame:
    rng, rows = Random(source + target), []
    for document, sentences in articles().items():
        for number, sentence in enumerate(sentences, 1):
            shared = {
                "segment": f"{document}-{number}",
                "document": document,
                "source": render(sentence[source], 1, rng),
            }
            rows += _rows(dict(shared), sentence[target], rng)
    return pd.DataFrame(rows)


def walks() -> pd.DataFrame:
    """Data-to-text: the facts of a walk, and a sentence for a guidebook."""
    rng, rows = Random(0), []
    for place in ("Heron", "Miller's", "Larch", "Quarry", "Beacon", "Otter", "Abbey", "Saltmarsh"):
        for path in ("Loop", "Trail", "Ridge", "Way"):
            km, dogs = rng.randint(3, 18), rng.random() < 0.5
            grade, start = rng.choice(["gentle", "moderate", "steep"]), rng.choice(["station", "church", "harbour"])
            facts = {"name": f"{place} {path}", "length": f"{km} km", "grade": grade, "start": f"the {start}"}
            template = (
                f"{place} {path} is {{a|a a}} {{{grade}|scenic}} walk of {{{km}|{km + 10}}} km"
                f"{{ that starts at the {start}|| that start at the {start}}}. "
                + ("Dogs are {welcome|not allowed}." if dogs else "Dogs are {not allowed|welcome}.")
            )
            rows += _rows(
                {"segment": facts["name"], "source": facts | {"dogs": "yes" if dogs else "no"}}, template, rng
            )
    return pd.DataFrame(rows)
