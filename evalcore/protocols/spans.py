"""Marked spans, shared by the protocols in which evaluators point at errors."""

from random import Random
from typing import Literal

from pydantic import Field

from evalcore import text
from evalcore.errors import InvalidInput
from evalcore.protocols.base import Item, Json
from evalcore.protocols.settings import Strict

MOST_ERRORS = 200


class Marked(Strict):
    """An empty span marks no words: something is missing, or an import gave no position."""

    side: Literal["output", "source"] = "output"
    start: int = Field(0, ge=0)
    end: int = Field(0, ge=0)
    severity: str = Field(max_length=100)
    reason: str = Field("", max_length=5000)

    def text_of(self, item: Item) -> str:
        return (item.source if self.side == "source" else item.output) or ""

    def check(self, item: Item) -> None:
        if not text.is_whole(self.text_of(item), self.start, self.end):
            raise InvalidInput("A marked error lies outside the text or splits a character. Mark it again.")

    def detail(self, item: Item) -> Json:
        marked = self.text_of(item)[self.start : self.end]
        return {"side": self.side, "start": self.start, "end": self.end, "text": marked, "reason": self.reason}


def random_spans(output: str, quality: float, rng: Random) -> list[text.Span]:
    """Simulated error positions: the lower the quality, the more of them."""
    words = text.words(output)
    starts = [index for index in range(len(words)) if rng.random() < (1 - quality) * 0.2]
    return [(words[i][0], words[min(i + rng.randrange(2), len(words) - 1)][1]) for i in starts[:MOST_ERRORS]]
