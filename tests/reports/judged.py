"""Campaigns of given judgments, brought in as plain tables."""

import numpy as np
import pandas as pd

from evalcore import protocols
from evalcore.formats.source import Upload

# The plainest of each protocol, which has the shortest name.
_LONGEST_FIRST = sorted(protocols.preset_names(), key=len, reverse=True)
PRESETS = list({protocols.from_preset(name).name: name for name in _LONGEST_FIRST}.values())
ERROR_COLUMNS = ["segment", "model", "evaluator", "output", "error_type", "severity", "start", "end"]


def bring(project, table, campaign="c", preset=None, language="de-en", **settings):
    file = Upload(f"{campaign}.csv", table.to_csv(index=False).encode())
    project.import_judgments(file, campaign, preset, None if "language" in table else language, settings=settings)
    return table


def ratings(rows, *more):
    return pd.DataFrame(rows, columns=["segment", "model", "evaluator", "score", *more])


def crossed(qualities, segments=40, evaluators=("ann", "bob"), noise=6, seed=0):
    """Everyone rates every output."""
    rng = np.random.default_rng(seed)
    ease = rng.normal(0, 5, segments)
    return ratings(
        (f"s{segment}", model, evaluator, int(np.clip(quality + ease[segment] + rng.normal(0, noise), 0, 100)))
        for segment in range(segments)
        for model, quality in qualities.items()
        for evaluator in evaluators
    )


def worked_example(project):
    """Two outputs of 20 and 30 words, each seen by two evaluators."""
    short, long = " ".join(["ab"] * 20), " ".join(["cd"] * 30)
    rows = [
        ("1", "m", "A", short, "Intrinsic", "Major", 0, 5),
        ("1", "m", "A", short, "Omission", "Critical", 0, 0),
        ("1", "m", "B", short, "Intrinsic", "Minor", 0, 5),
        ("2", "m", "A", long, "No-error", "No-error", 0, 0),
        ("2", "m", "B", long, "Duplication", "Minor", 3, 11),
    ]
    bring(project, pd.DataFrame(rows, columns=ERROR_COLUMNS), preset="mqm-data-to-text", language="en")


def scores(table, *keys):
    return table.set_index(list(keys) if len(keys) > 1 else keys[0])["score"].to_dict()
