"""Gap Filling: evaluators restore words removed from a reference, with or without an output as a hint."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random
from typing import TYPE_CHECKING, Annotated

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from evalcore import languages, text
from evalcore.errors import InvalidInput
from evalcore.protocols.base import Finding, Item, Json, Measure, Part, Protocol, Segment, Slot
from evalcore.protocols.gf import gaps
from evalcore.protocols.settings import Settings, Strict

if TYPE_CHECKING:
    import pandas as pd


class GfSettings(Settings):
    gap_share: float = Field(
        0.2, gt=0, le=0.5, title="Share of gaps", description="The share of content words to remove"
    )
    min_words: int = Field(1, ge=1, title="Fewest words", description="Shorter reference sentences are not used")
    stop_words: list[str] | None = Field(
        None, title="Function words", description="Words never removed; built in if unset"
    )
    reviewed: SkipJsonSchema[dict[str, dict[str, bool]]] = Field({}, description="Decided synonyms, by missing word")


class GfAnswer(Strict):
    gaps: list[Annotated[str, Field(max_length=200)]] = Field(min_length=1, max_length=1000)


class GapFilling(Protocol[GfSettings, GfAnswer]):
    name = "gf"
    label = "Gap filling"
    usual_seconds = 40
    settings_type = GfSettings
    answer_type = GfAnswer
    once_per_segment = True
    rates_outputs_singly = False
    plan_settings = frozenset({"gap_share", "min_words", "stop_words"})
    baseline = "(no hint)"
    review = "synonyms"

    def __init__(self, settings: GfSettings) -> None:
        super().__init__(settings)
        self._stop_words = None if settings.stop_words is None else gaps.stop_list(settings.stop_words)

    def _candidates(self, segment: Segment) -> list[text.Span]:
        stop_words = self._stop_words
        if stop_words is None:
            stop_words = gaps.function_words(languages.target(segment.language))
        return gaps.content_words(segment.references[0], stop_words)

    def unfit(self, segment: Segment) -> str | None:
        if not segment.references:
            return "have no reference to make gaps in"
        if text.word_count(segment.references[0]) < self.settings.min_words:
            return f"have a reference of fewer than {self.settings.min_words} words"
        return None if self._candidates(segment) else "have only function words in their reference"

    def tasks(self, segment: Segment, rng: Random) -> list[list[Slot]]:
        chosen = gaps.choose(self._candidates(segment), self.settings.gap_share, rng)
        setup = gaps.cut(segment.references[0], chosen)
        return [[Slot(model, setup)] for model in (None, *segment.outputs)]

    def show(self, items: Sequence[Item]) -> Json:
        (item,) = items
        tag, pieces = languages.target(item.language), item.setup["pieces"]
        limits = [gaps.most_words(key) for key in item.setup["keys"]]
        return {
            "sentence": {
                "pieces": pieces,
                "most_words": limits,
                "lang": tag,
                "dir": languages.direction(tag, "".join(pieces)),
            },
            "hint": None if item.output is None else self.output(item),
        }

    def check(self, items: Sequence[Item], answers: Sequence[GfAnswer]) -> Sequence[GfAnswer]:
        (item,), (answer,) = items, answers
        if any(map(text.is_blank, answer.gaps)):
            raise InvalidInput("Fill every gap. A guess is fine.")
        for number, (key, given) in enumerate(zip(item.setup["keys"], answer.gaps, strict=False), 1):
            if gaps.typed_words(given) > (most := gaps.most_words(key)):
                raise InvalidInput(f"Gap {number} takes {'only one word' if most == 1 else f'at most {most} words'}.")
        return answers

    def score(self, item: Item, answer: GfAnswer) -> Iterator[Part]:
        keys = item.setup["keys"]
        if len(keys) != len(answer.gaps):
            raise InvalidInput(f"The sentence has {len(keys)} gaps, but {len(answer.gaps)} were answered.")
        accepted = 0
        for number, (key, given) in enumerate(zip(keys, answer.gaps, strict=True), 1):
            exact = gaps.same_word(key, given)
            accepted += exact or self.settings.reviewed.get(text.fold(key), {}).get(text.fold(given), False)
            yield Part("success", float(exact), 1, "gap", detail={"gap": number, "key": key, "answer": given})
        yield Part("success_reviewed", accepted, len(keys))

    def measures(self) -> list[Measure]:
        rate = partial(Measure, scale=100, average_evaluators=False)
        exact = "The percentage of gaps filled with the very word that was removed."
        lenient = "The percentage of gaps filled with that word, or with a synonym or misspelling accepted in review."
        return [
            rate("success", "Gaps filled correctly (%)", exact, "success"),
            rate("success_reviewed", "With accepted synonyms (%)", lenient, "success_reviewed"),
        ]

    def method(self) -> str:
        length = f" of {self.settings.min_words} words or more" if self.settings.min_words > 1 else ""
        return (
            f"Evaluators restored words removed from reference sentences{length}, with one model's output as a hint "
            f"or with none. Gaps fell on {self.settings.gap_share:.0%} of a sentence's content words, at least one. An "
            "answer was right if it equalled the removed word, ignoring case and surrounding space."
        )

    def findings(self, parts: "pd.DataFrame") -> list[Finding]:
        from evalcore.protocols.gf.summary import counts

        explanation = "How many people answered how many gaps, with each kind of hint."
        return [Finding("counts", "What was answered", explanation, counts(parts, self.baseline))]

    def simulate(self, items: Sequence[Item], qualities: Sequence[float], rng: Random) -> list[GfAnswer]:
        def guess(key: str, quality: float) -> str:
            return key if rng.random() < quality else rng.choice([key + "s", "thing"])

        return [
            GfAnswer(gaps=[guess(key, quality) for key in item.setup["keys"]])
            for item, quality in zip(items, qualities, strict=True)
        ]
