"""Generated data and shortcuts for tests."""

from pathlib import Path
from random import Random

import pandas as pd
import pytest

from evalcore.demo.simulation import simulate

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the public data is not beside this checkout")

NOUNS = "river council harbour teacher market bridge village engine garden letter museum winter".split()  # noqa: SIM905
VERBS = "opened crossed repaired visited painted closed measured followed".split()  # noqa: SIM905


def sentence(rng):
    noun, verb = (lambda: rng.choice(NOUNS)), (lambda: rng.choice(VERBS))
    return (
        f"The {noun()} {verb()} a {noun()} near the {noun()}, and the {noun()} {verb()} every {noun()} in the {noun()}."
    )


def report(rng, words=300):
    """A generated text in Markdown, of about so many words."""
    sections = []
    while sum(len(section.split()) for section in sections) < words:
        noun = rng.choice(NOUNS)
        listed = "\n".join(f"- **{rng.choice(NOUNS).title()}:** {sentence(rng)}" for _ in range(2))
        prose = " ".join(sentence(rng) for _ in range(4))
        sections.append(f"## The {noun}\n\n{prose}\n\n{listed}\n\n| Place | Year |\n|---|---|\n| {noun} | `1990` |")
    return "\n\n".join(sections)


def table(segments=12, models=("alpha", "beta"), documents=6, seed=0):
    """A long table. No text holds a model's name, so a test can look for leaks."""
    rng, rows = Random(seed), []
    for number in range(segments):
        shared = {
            "segment": f"s{number + 1}",
            "document": f"d{number * documents // segments + 1}",
            "source": f"Quelle {number + 1}: {sentence(rng)}",
            "reference": sentence(rng),
        }
        rows += [shared | {"model": model, "output": sentence(rng)} for model in models]
    return pd.DataFrame(rows)


def add_dataset(project, name="news", language="de-en", **shape):
    project.import_frame(table(**shape), name, language)
    return name


def rows(project, sql, *values):
    with project.store.read() as db:
        return db.rows(sql, *values)


def frame(project, sql, *values):
    with project.store.read() as db:
        return db.frame(sql, *values)


def evaluator_id(project, campaign, name):
    query = "SELECT e.id FROM evaluators e JOIN campaigns c ON c.id = e.campaign_id WHERE c.name = ? AND e.name = ?"
    return rows(project, query, campaign, name)[0][0]


def finish(project, campaign, quality=None, **options):
    """Simulate every evaluator to the end. `quality` is by model, from 0 to 1."""
    quality = {"alpha": 0.85, "beta": 0.6, None: 0.3} if quality is None else quality
    for name in project.links(campaign)["evaluator"]:
        simulate(project.store, campaign, name, lambda model, rng: quality.get(model, 0.7), **options)
