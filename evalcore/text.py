"""Words and graphemes by Unicode's rules. Every offset counts code points, with an exclusive end."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from evalcore import languages

Span = tuple[int, int]

# Letters and marks with no shape: the grapheme joiner, Hangul fillers and variation selectors.
_INVISIBLE = frozenset("\u034f\u115f\u1160\u3164\uffa0") | frozenset(map(chr, range(0xFE00, 0xFE10)))


def _pieces(text: str, *, by_word: bool) -> Iterable[str]:
    from icu4py.breakers import CharacterBreaker, WordBreaker  # which a round of ratings never needs

    return (WordBreaker if by_word else CharacterBreaker)(text, "und")


def _spans(pieces: Iterable[str]) -> Iterator[Span]:
    # ICU's own offsets count UTF-16 units, so they drift after an emoji.
    start = 0
    for piece in pieces:
        yield start, start + len(piece)
        start += len(piece)


def _is_drawn(character: str) -> bool:
    return not (character.isspace() or unicodedata.category(character) in ("Cc", "Cf") or character in _INVISIBLE)


def is_blank(text: str) -> bool:
    """Whether a text shows nothing: it holds only white space, zero-width characters and direction marks."""
    return not any(map(_is_drawn, text))


def tokens(text: str) -> list[Span]:
    """What an evaluator can select: words, punctuation and emoji, but nothing that is blank."""
    return [(start, end) for start, end in _spans(_pieces(text, by_word=True)) if not is_blank(text[start:end])]


def _is_word(piece: str) -> bool:
    return any(character.isalnum() and character not in _INVISIBLE for character in piece)


def words(text: str) -> list[Span]:
    return [(start, end) for start, end in tokens(text) if _is_word(text[start:end])]


# Each of a long text's many spans asks for the same boundaries.
_kept_words = lru_cache(maxsize=4)(words)


@lru_cache(maxsize=1024)  # each judgment of a text asks again
def word_count(text: str) -> int:
    return sum(map(_is_word, _pieces(text, by_word=True)))


def words_touched(text: str, start: int, end: int) -> int:
    """How many words a span covers, counting a partly covered word whole."""
    return sum(first < end and start < last for first, last in _kept_words(text)) if start < end else 0


def graphemes(text: str) -> list[Span]:
    return list(_spans(_pieces(text, by_word=False)))


@lru_cache(maxsize=4)
def _edges(text: str) -> frozenset[int]:
    return frozenset({0, *(last for _, last in graphemes(text))})


def is_whole(text: str, start: int, end: int) -> bool:
    """Whether a span lies inside the text and splits no grapheme."""
    return start <= end and {start, end} <= _edges(text)


def fold(text: str) -> str:
    """The form in which two typed words are compared: trimmed, composed and without case."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFC", text.strip()).casefold())


def passage(text: str, tag: str, *, selectable: bool = False) -> dict[str, Any]:
    """A text as the browser receives it. The browser finds no boundaries of its own."""
    shown: dict[str, Any] = {"text": text, "lang": tag, "dir": languages.direction(tag, text)}
    if selectable:
        shown["tokens"] = tokens(text)
        shown["clusters"] = [(start, end) for start, end in graphemes(text) if end - start > 1]
    return shown


def as_heading(name: str) -> str:
    """`error_type` as "Error type", and `DataCoverage` as "Data coverage". Abbreviations keep their capitals."""
    words = re.sub(r"(?<=[a-z]{2})[A-Z](?=[a-z])", lambda letter: f" {letter[0].lower()}", name).replace("_", " ")
    return words[:1].upper() + words[1:]
