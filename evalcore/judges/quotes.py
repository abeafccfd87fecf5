"""Finds the words that a judge quotes. Models count characters badly, so they are never asked for offsets."""

import re
import unicodedata

from evalcore import text
from evalcore.judges.replies import NOT_IN_TEXT, Unusable


def locate(quote: str, within: str, occurrence: int) -> text.Span:
    """`occurrence` counts from 1, and matters only where the words stand more than once.

    Whole words come first, so that "the" is not found in "other".
    """
    quote = quote.strip() or quote
    forms = dict.fromkeys([quote, unicodedata.normalize("NFC", quote), unicodedata.normalize("NFD", quote)])
    # Models write any kind of space as a plain one.
    pattern = "|".join(r"\s+".join(map(re.escape, form.split())) or re.escape(form) for form in forms)
    found = [match.span() for match in re.finditer(pattern, within)]
    for pieces in (text.tokens, text.graphemes):
        edges = {edge for piece in pieces(within) for edge in piece}
        fitting = [span for span in found if edges.issuperset(span)]
        if len(fitting) == 1:
            return fitting[0]
        if 1 <= occurrence <= len(fitting):
            return fitting[occurrence - 1]
    often = f" {occurrence} times" if found else ""
    raise Unusable(NOT_IN_TEXT, f"“{quote[:200]}” does not stand there{often}.")
