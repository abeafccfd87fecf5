"""The edits of TER (Snover et al. 2006): exactly the count that sacreBLEU gives, many times sooner.

A text is a string with one character for each word. sacreBLEU fills a table of distances within a band around the
diagonal. A best path that stays inside that band is also the one that it finds, so only a path that strays needs it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

# sacreBLEU's limits, which are part of the metric's definition.
_LONGEST_SHIFT = 10
_FARTHEST_SHIFT = 50
_MOST_TRIED = 1000
_BAND = 25


class _Shift(NamedTuple):
    """Of two that gain as much, the smaller tuple is preferred."""

    minus_length: int
    start: int
    to: int

    def made(self, text: str) -> str:
        end = self.start - self.minus_length
        rest, place = text[: self.start] + text[end:], self.to + self.minus_length * (self.to > end)
        return rest[:place] + text[self.start : end] + rest[place:]


def edits(hypothesis: Sequence[str], reference: Sequence[str]) -> int:
    """The insertions, deletions, substitutions and shifts that turn one list of words into the other."""
    if not hypothesis or not reference:
        return len(hypothesis) + len(reference)
    letters = {word: chr(code) for code, word in enumerate({*hypothesis, *reference})}
    text, goal = ("".join([letters[word] for word in words]) for words in (hypothesis, reference))
    distance = Levenshtein.distance(text, goal)
    # No order of the words can do better than this.
    least = max(len(text), len(goal)) - (Counter(text) & Counter(goal)).total()
    if distance == least < _BAND - 1:
        return distance
    places: dict[str, list[int]] = {}
    for place, word in enumerate(goal):
        places.setdefault(word, []).append(place)
    (distance, path), shifts, allowed = _align(text, goal), 0, _MOST_TRIED
    while distance > least:
        tried = list(islice(_shifts(text, goal, path, places), allowed))
        allowed -= len(tried)
        if not allowed or not (found := _best(text, goal, distance, tried)):
            break
        (text, distance, path), shifts = found, shifts + 1
    return shifts + distance


def _best(text: str, goal: str, distance: int, tried: list[_Shift]) -> tuple[str, int, str] | None:
    """The text after the shift that gains most, with its distance and path. The band can only add to a distance."""
    best, found = (distance, _Shift(-_LONGEST_SHIFT - 1, 0, 0)), None
    for hoped in sorted((Levenshtein.distance(shift.made(text), goal), shift) for shift in set(tried)):
        if hoped >= best:
            break
        shifted = hoped[1].made(text)
        reached, path = _align(shifted, goal)
        if (reached, hoped[1]) < best:
            best, found = (reached, hoped[1]), (shifted, reached, path)
    return found


def _shifts(text: str, goal: str, path: str, places: dict[str, list[int]]) -> Iterator[_Shift]:
    """Runs of words that the goal has elsewhere, where both places hold an error."""
    text_steps, goal_steps = path.replace("i", ""), path.replace("d", "")
    # For each place in the goal, how many words of the text come before it.
    before, taken = [0], 0
    for step in path:
        taken += step != "i"
        if step != "d":
            before.append(taken)
    for start, word in enumerate(text):
        for place in places.get(word, ()):
            if abs(place - start) > _FARTHEST_SHIFT or before[place + 1] == start + 1:
                continue
            for length in range(1, min(_LONGEST_SHIFT, len(text) - start, len(goal) - place) + 1):
                end = start + length
                if text[end - 1] != goal[place + length - 1] or before[place + 1] == end:
                    break
                if text_steps[start:end].strip() and goal_steps[place : place + length].strip():
                    yield from (_Shift(-length, start, to) for to in dict.fromkeys(before[place : place + length + 1]))


def _align(text: str, goal: str) -> tuple[int, str]:
    """The distance, and a path of steps: a space for a match, or s, d or i. The table is in bits (Hyyrö 2004)."""
    matches: dict[str, int] = {}
    for place, word in enumerate(goal):
        matches[word] = matches.get(word, 0) | 1 << place
    every = rising = (1 << len(goal)) - 1
    falling, rows = 0, []
    for word in text:
        equal = matches.get(word, 0) | falling
        level = (((equal & rising) + rising) ^ rising) | equal  # no more than the cell before it on the diagonal
        grown = falling | ~(level | rising)  # one more than the cell above
        rows.append((level, grown))
        carried = grown << 1 | 1
        rising, falling = ((level & rising) << 1 | ~(level | carried)) & every, carried & level & every
    row, column, slope, steps = len(text), len(goal), len(goal) / len(text), []
    while row:
        if not -_BAND <= column - int(row * slope) < _BAND:
            return _within_band(text, goal)
        level, grown = rows[row - 1]
        if column and text[row - 1] == goal[column - 1]:
            step = " "
        elif column and not level >> (column - 1) & 1:
            step = "s"
        else:
            step = "d" if not column or grown >> (column - 1) & 1 else "i"
        steps.append(step)
        row, column = row - (step != "i"), column - (step != "d")
    path = "i" * column + "".join(reversed(steps))
    return len(path) - path.count(" "), path


def _within_band(text: str, goal: str) -> tuple[int, str]:
    from sacrebleu.metrics.lib_ter import BeamEditDistance

    distance, path = BeamEditDistance(list(goal))(list(text))
    return distance, path
