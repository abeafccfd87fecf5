"""Three releases of one invented model, in three languages. The last is no worse overall, but worse from Arabic."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import combinations
from random import Random
from typing import NamedTuple

import pandas as pd
from pydantic import BaseModel

from evalcore.api.project import Project
from evalcore.demo import texts
from evalcore.demo.simulation import simulate
from evalcore.formats.source import Upload
from evalcore.protocols.base import Item, Json
from evalcore.protocols.mqm.protocol import MqmAnswer

DATASET = "Release test set"
_LANGUAGES = ("ar-en", "en-zh", "zh-en")
_VERSIONS = ("Delta 1.0", "Delta 1.1", "Delta 1.2", "Delta 1.3")
# The chances that a version mends a wrong choice of the one before, and that it spoils a right one.
_USUAL, _REGRESSION = (0.35, 0.002), (0.02, 0.08)
_SLIGHT = ("Fluency/Grammar", "Style/Awkward", "Terminology/Inappropriate for context")


class Release(NamedTuple):
    name: str
    team: tuple[str, ...]
    keenness: float  # the share of the errors that they notice


RELEASES = [
    Release("Release 1.1", ("Simulated Farah", "Simulated Gus"), 0.8),
    Release("Release 1.2", ("Simulated Farah", "Simulated Gus"), 0.8),
    Release("Release 1.3", ("Simulated Hana", "Simulated Ivo"), 0.97),
]


def prepare(project: Project) -> None:
    """Build whichever releases are missing."""
    present = set(project.campaigns()["campaign"])
    if present >= {release.name for release in RELEASES}:
        return
    table = pd.DataFrame(row for language in _LANGUAGES for row in _outputs(language))
    errors = dict(zip(table["output"], table.pop("errors"), strict=True))
    if not any(name.startswith(DATASET) for name in project.datasets()["dataset"]):
        project.import_dataset(Upload(f"{DATASET}.parquet", table.to_parquet()), DATASET)
    for number, (name, team, keenness) in enumerate(RELEASES):
        if name in present:
            continue
        baseline, candidate = _VERSIONS[number : number + 2]
        if number:
            project.create_next_round(name, RELEASES[number - 1].name, [candidate], baseline, team)
        else:
            settings = {"models": [baseline, candidate], "baseline": baseline, "gate_by": "language"}
            project.create_campaign(name, [DATASET], "mqm-wmt21", team, settings | {"judgments_per_item": 1})
        for evaluator in team:
            simulate(project.store, name, evaluator, answer=partial(_marks, errors, keenness))
        project.set_state(name, "closed")


def _outputs(language: str) -> Iterator[Json]:
    """A segment is two sentences of one article, which gives enough of them for the gate to decide."""
    (source, target), rng = language.split("-"), Random(language)
    for article, sentences in texts.articles().items():
        for (first, one), (second, other) in combinations(enumerate(sentences, 1), 2):
            both = {side: ("" if side == "zh" else " ").join([one[side], other[side]]) for side in (source, target)}
            pieces = [piece.split("|") for piece in re.split(r"[{}]", both[target])]
            shared = {"language": language, "segment": f"{article}-{first}-{second}"}
            shared["source"] = texts.render(both[source], 1, rng)
            picks = [0] * len(pieces)
            for version in _VERSIONS:
                regressed = (version, language) == (_VERSIONS[-1], "ar-en")
                mend, spoil = (0, 0.28) if version == _VERSIONS[0] else _REGRESSION if regressed else _USUAL
                picks = [
                    (pick if rng.random() > mend else 0) if pick
                    else rng.randrange(1, len(forms)) if len(forms) > 2 and rng.random() < spoil else 0
                    for pick, forms in zip(picks, pieces, strict=True)
                ]  # fmt: skip
                yield shared | {"model": version} | _written(pieces, picks)


def _written(pieces: list[list[str]], picks: list[int]) -> Json:
    """The text, and its errors: a second form is a slight one, and a third changes the meaning."""
    output, errors = "", []
    for forms, pick in zip(pieces, picks, strict=True):
        if pick:
            kind = Random(forms[pick]).choice(_SLIGHT) if pick == 1 else "Accuracy/Mistranslation"
            span = {"start": len(output), "end": len(output) + len(forms[pick])}
            errors.append(span | {"type": kind, "severity": "Minor" if pick == 1 else "Major"})
        output += forms[pick]
    return {"output": output, "errors": errors}


def _marks(errors: dict[str, list[Json]], keenness: float, item: Item, rng: Random) -> BaseModel:
    luck = Random(item.output)  # by the text alone, so that the verdicts do not depend on how the work is dealt
    return MqmAnswer.model_validate({"errors": [one for one in errors[item.output or ""] if luck.random() < keenness]})
