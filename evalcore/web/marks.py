"""A text as HTML, with its errors marked."""

from collections.abc import Sequence
from html import escape
from itertools import pairwise

Span = tuple[int, int, str]  # start, end and the error's number, if it is to be shown


def highlight(words: str, spans: Sequence[Span]) -> str:
    """Spans may overlap, so the text is cut at every edge."""
    edges = sorted({0, len(words), *(min(edge, len(words)) for start, end, _ in spans for edge in (start, end))})
    pieces = []
    for left, right in pairwise(edges):
        depth, piece = sum(start <= left < end for start, end, _ in spans), escape(words[left:right])
        ending = ",".join(number for _, end, number in spans if end == right and number)
        # The number is drawn by the style sheet, so it stays out of copied text and of joined scripts.
        pieces.append(f'<mark class="depth-{min(depth, 2)}" data-errors="{ending}">{piece}</mark>' if depth else piece)
    return "".join(pieces)
