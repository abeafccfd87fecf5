"""Counts the edits between an output and its post-edit, as sacreBLEU's TER does."""

import re
import unicodedata
from functools import lru_cache

from evalcore import text
from evalcore.errors import InvalidInput

MOST_WORDS = 1000  # with sacreBLEU's own cap on the shifts that it tries, this bounds the time
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Chinese characters: scripts with no spaces between words.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]")


def ter_words(passage: str) -> list[str]:
    """TER splits on white space, which would make a Chinese sentence one word. ICU splits such runs further."""
    passage = unicodedata.normalize("NFC", passage).lower()
    if passage.isascii() and passage.isprintable():
        return passage.split()
    return [
        word
        for run in passage.split()
        if not text.is_blank(run)
        for word in ([run[start:end] for start, end in text.tokens(run)] if _UNSPACED.search(run) else [run])
    ]


@lru_cache(maxsize=256)  # a long, much edited text can take seconds, and a browser that gave up waiting sends it again
def count_edits(output: str, post_edit: str) -> tuple[int, int]:
    """The insertions, deletions, substitutions and shifts, and the words in the post-edit."""
    before, after = ter_words(output), ter_words(post_edit)
    if before == after:
        return 0, len(after)
    if max(len(before), len(after)) > MOST_WORDS:
        raise InvalidInput(f"Edits are counted in texts of up to {MOST_WORDS:,} words, and this one is longer.")
    from evalcore.stats import ter

    return ter.edits(before, after), len(after)
