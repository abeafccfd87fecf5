"""What the adaptive policy knows when it hands out a segment. It never sees the segment's texts or scores."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from random import Random

import numpy as np

from evalcore.stats import contenders

_WITHOUT_BUDGET = 1 / 3  # of a whole round: the pace at which the field narrows where no budget is set


@dataclass(frozen=True)
class Purse:
    """In judgments."""

    budget: int | None = None
    spent: int = 0  # handed out so far
    rest: int = 0  # what it would take to judge every model on the segments still to come
    whole: int = 0  # and on all of them
    asked: Mapping[str, int] = field(default_factory=dict)  # segments, by model


@dataclass(frozen=True)
class Guide:
    purse: Purse = field(default_factory=Purse)
    ranked: tuple[str, ...] | None = None  # to find the best: the leader, then its rivals
    judged: Mapping[str, float] = field(default_factory=dict)  # segments, by model
    always: frozenset[str] = frozenset()
    never: frozenset[str] = frozenset()

    def choose(self, offered: set[str], rng: Random) -> set[str]:
        if self.ranked is None:
            return offered - self.never or offered
        models = [model for model in self.ranked if model in offered] + sorted(offered.difference(self.ranked))
        purse = self.purse
        budget = purse.budget or max(1.0, _WITHOUT_BUDGET * purse.whole)
        judged, asked = (np.array([[counts.get(m, 0) for m in models]], float) for counts in (self.judged, purse.asked))
        chosen = contenders.choose(
            np.arange(len(models))[None], judged, asked,
            contenders.Purse(*np.array([[budget], [purse.spent], [purse.rest]], float)),
            np.array([[rng.random() for _ in models]]),
        )[0]  # fmt: skip
        return {model for model, is_in in zip(models, chosen, strict=True) if is_in} | (self.always & offered)

    def after(self, models: set[str], cost: int, whole_cost: int, segments: int) -> "Guide":
        """Once some segments have been handed out for these models."""
        purse = self.purse
        asked = Counter(purse.asked) + Counter(dict.fromkeys(models, segments))
        return replace(self, purse=replace(purse, spent=purse.spent + cost, rest=purse.rest - whole_cost, asked=asked))
