"""The clipped n-gram matches of BLEU and chrF, for many outputs at once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_SYMBOLS = 0x110000


class Group(NamedTuple):
    """Texts have a character for each symbol, whether that stands for a letter or a word."""

    references: Sequence[str]
    outputs: Sequence[str]


def matches(groups: Sequence[Group], orders: int) -> NDArray[np.int64]:
    """By [output, order]: its n-grams that a reference has, each counted at most as often as one reference has it."""
    texts = [text for group in groups for side in group for text in side]
    sides = [len(side) for group in groups for side in group]
    side = np.repeat(np.arange(len(sides)), sides)
    is_reference, lengths = side % 2 == 0, list(map(len, texts))
    symbols = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    owner, found = np.repeat(np.arange(len(texts)), lengths), np.zeros((len(texts), orders), np.int64)
    # Each n-gram is known by where it starts, and has a number that no other group's n-grams have.
    start, gram, end = np.arange(len(symbols)), side[owner] // 2, np.cumsum(lengths)[owner]
    for order in range(orders):
        fits = start + order < end[start]
        start = start[fits]
        key = gram[fits] * _SYMBOLS + symbols[start + order]
        alike = np.argsort(key * len(texts) + owner[start])  # quicker than a stable sort
        start, is_new = start[alike], _changes(key[alike])
        gram, text = np.cumsum(is_new) - 1, owner[start]
        runs = np.flatnonzero(is_new | _changes(text))  # of one n-gram in one text
        times, own = np.diff(runs, append=len(start)), text[runs]
        allowed = np.maximum.reduceat(times * is_reference[own], np.flatnonzero(is_new[runs]))
        found[:, order] = np.bincount(own, np.minimum(times, allowed[gram[runs]]), len(texts))
        matched = allowed[gram] > 0  # only these can begin a longer match
        start, gram = start[matched], gram[matched]
    return np.asarray(found[~is_reference])


def _changes(values: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(np.diff(values, prepend=-1) != 0)
