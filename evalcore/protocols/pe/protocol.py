"""Post-editing: translators correct a model's output, or translate from scratch, and their effort is recorded."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import TYPE_CHECKING

from pydantic import Field

from evalcore import text
from evalcore.errors import InvalidInput
from evalcore.protocols.base import Finding, Item, Json, Measure, Part, Protocol, Segment, Slot
from evalcore.protocols.pe import hter
from evalcore.protocols.settings import Settings, Strict

if TYPE_CHECKING:
    import pandas as pd

MOST_CHARACTERS = 20_000
# Half of what can be scored, so that a translator always has room to add words.
_LONGEST_SEGMENT = hter.MOST_WORDS // 2


class PeSettings(Settings):
    from_scratch: bool = Field(
        True, title="Also translate each segment from scratch", description="Needed to measure the time saved"
    )


class PeAnswer(Strict):
    text: str = Field(max_length=MOST_CHARACTERS)
    keystrokes: int | None = Field(None, ge=0, le=10_000_000)
    seconds: float | None = Field(None, ge=0, le=7 * 86_400)


class PostEditing(Protocol[PeSettings, PeAnswer]):
    name = "pe"
    label = "Post-editing"
    usual_seconds = 75
    settings_type = PeSettings
    answer_type = PeAnswer
    once_per_segment = True
    rates_outputs_singly = False
    plan_settings = frozenset({"from_scratch"})
    baseline = "(from scratch)"
    review = "post_edits"

    def unfit(self, segment: Segment) -> str | None:
        if not segment.source:
            return "have no source to translate"
        texts = (segment.source, *segment.outputs.values())
        if any(len(t) > MOST_CHARACTERS // 2 or len(hter.ter_words(t)) > _LONGEST_SEGMENT for t in texts):
            return f"are longer than {_LONGEST_SEGMENT} words or {MOST_CHARACTERS // 2:,} characters"
        return None

    def tasks(self, segment: Segment, rng: Random) -> list[list[Slot]]:
        return [[Slot(None)]] * self.settings.from_scratch + [[Slot(model)] for model in segment.outputs]

    def form(self) -> Json:
        return {"most_characters": MOST_CHARACTERS}

    def show(self, items: Sequence[Item]) -> Json:
        (item,) = items
        shown = self.texts(items) | {"from_scratch": item.output is None}
        # The source is the task, so no setting hides it.
        return shown | {"source": self.source(item)}

    def check(self, items: Sequence[Item], answers: Sequence[PeAnswer]) -> Sequence[PeAnswer]:
        if any(text.is_blank(answer.text) for answer in answers):
            raise InvalidInput("Write the translation before you submit.")
        return answers

    def score(self, item: Item, answer: PeAnswer) -> Iterator[Part]:
        detail = {"output": item.output, "post_edit": answer.text, "hter": None}
        effort = {"seconds": answer.seconds, "keystrokes": answer.keystrokes}
        if item.output is None:
            yield Part("from_scratch", 0, 0, "edit", detail=detail | effort)
        else:
            edits, words = hter.count_edits(item.output, answer.text)
            capped = 100 * edits / max(edits, words, 1)
            yield Part("hter", edits, words, "edit", detail=detail | effort | {"hter": capped})
        if source_words := text.word_count(item.source or ""):
            yield from (Part(name, spent, source_words) for name, spent in effort.items() if spent is not None)

    def measures(self) -> list[Measure]:
        def effort(name: str, label: str, explanation: str, parts: str, scale: float = 1) -> Measure:
            return Measure(
                name, label, explanation, parts, higher_is_better=False, scale=scale, average_evaluators=False
            )

        edits = "Words added, removed, replaced or moved, per hundred words of the finished text. 0 means no edits."
        return [
            effort("hter", "Edits per 100 words (HTER)", edits, "hter", 100),
            effort("seconds_per_word", "Seconds per word", "Working time per word of the source.", "seconds"),
            effort("keystrokes_per_word", "Keystrokes per word", "Keys pressed per word of the source.", "keystrokes"),
        ]

    def findings(self, parts: "pd.DataFrame") -> list[Finding]:
        from evalcore.protocols.pe.findings import time_saved

        found = time_saved(parts, self.settings)
        return [found] if found else []

    def method(self) -> str:
        unaided = " or translated from scratch" * self.settings.from_scratch
        return (
            f"Translators post-edited a model's output{unaided}, and met each segment once. "
            "Edits were counted with sacreBLEU's TER, ignoring case, against the post-edit."
        )

    def simulate(self, items: Sequence[Item], qualities: Sequence[float], rng: Random) -> list[PeAnswer]:
        return [_simulated(item, quality, rng) for item, quality in zip(items, qualities, strict=True)]


def _simulated(item: Item, quality: float, rng: Random) -> PeAnswer:
    """Some words are swapped for the reference's, and the time follows the typing."""
    finished = (item.references[0] if item.references else item.source) or "…"
    typed = len(finished)
    if item.output and (words := text.words(item.output)):
        spare = [finished[start:end] for start, end in text.words(finished)] or [finished]
        finished, typed = item.output, 0
        for start, end in reversed(words):
            if rng.random() < (1 - quality) * 0.7:
                word = rng.choice(spare)
                finished = finished[:start] + word + finished[end:]
                typed += end - start + len(word)
    seconds = (1.2 * text.word_count(item.source or "") + 0.45 * typed) * rng.lognormvariate(0, 0.25)
    return PeAnswer(text=finished, keystrokes=round(typed * rng.uniform(1, 1.3)), seconds=round(seconds, 1))
