"""Chooses the words to remove from a reference sentence."""

from collections.abc import Collection, Iterable
from functools import cache
from itertools import pairwise
from random import Random

from evalcore import text
from evalcore.errors import InvalidInput, listing

# Only the lists that come from Snowball: the package's others hold content words too.
_STOP_LISTS = {
    "da": "DANISH", "de": "GERMAN", "en": "EN_PLUS", "es": "SPANISH", "fr": "FRENCH", "it": "ITALIAN",
    "nb": "NORWEGIAN", "nl": "DUTCH", "no": "NORWEGIAN", "pt": "PORTUGUESE", "ru": "RUSSIAN", "sv": "SWEDISH",
}  # fmt: skip
# The soft hyphen, zero-width spaces and direction marks, which cling to a word and which nobody can see to type.
_UNSEEN = dict.fromkeys([0xAD, 0x61C, 0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2060, 0x206A), 0xFEFF])


def stop_list(words: Iterable[str]) -> frozenset[str]:
    return frozenset(map(_plain, words))


@cache
def function_words(tag: str) -> frozenset[str]:
    from bm25s import stopwords

    name = _STOP_LISTS.get(tag.partition("-")[0])
    if name is None:
        raise InvalidInput(
            f"Gaps must avoid function words such as 'the' and 'of', and there is no list of them for "
            f"'{tag}'. Give your own in the setting stop_words. Built in: {listing(_STOP_LISTS)}."
        )
    return stop_list(getattr(stopwords, f"STOPWORDS_{name}"))


def _as_seen(word: str) -> str:
    """Folded, and without invisible marks. A joiner inside a word stays, as Persian and Sinhala spell with it."""
    return " ".join(text.fold(part).strip("\u200c\u200d") for part in word.translate(_UNSEEN).split())


def same_word(key: str, given: str) -> bool:
    return _as_seen(key) == _as_seen(given)


def typed_words(answer: str) -> int:
    """Counted by spaces, as the form counts them, so that "well-known" is one word."""
    return sum(not text.is_blank(run) for run in answer.split())


def most_words(key: str) -> int:
    return max(1, typed_words(key))


def _plain(word: str) -> str:
    return _as_seen(word).replace("’", "'")


def content_words(sentence: str, stop_words: Collection[str]) -> list[text.Span]:
    def is_stop_word(word: str) -> bool:
        # ICU keeps "we're" and "qu'il" whole, and the lists hold their halves.
        return word in stop_words or all(half in stop_words for half in word.split("'"))

    return [span for span in text.words(sentence) if not is_stop_word(_plain(sentence[slice(*span)]))]


def choose(candidates: list[text.Span], share: float, rng: Random) -> list[text.Span]:
    """A uniform draw among the choices that leave a content word between any two gaps."""
    count = min(max(1, int(len(candidates) * share + 0.5)), (len(candidates) + 1) // 2)
    draws = sorted(rng.sample(range(len(candidates) - count + 1), count))
    return [candidates[draw + skipped] for skipped, draw in enumerate(draws)]


def cut(sentence: str, gaps: list[text.Span]) -> dict[str, list[str]]:
    """An item's set-up: the removed words, and the pieces of text around them."""
    edges = [0, *(edge for gap in gaps for edge in gap), len(sentence)]
    runs = [sentence[start:end] for start, end in pairwise(edges)]
    return {"pieces": runs[::2], "keys": runs[1::2]}
