"""What a column's cells say about it, whatever it is called. Each test looks at a sample of the rows."""

import re
from collections.abc import Collection, Mapping, Sequence
from enum import IntEnum
from statistics import StatisticsError, correlation, fmean, median, pstdev

from evalcore.formats import columns
from evalcore.formats.table import Cell, Table
from evalcore.text import fold

_SAMPLE = 200
_ENOUGH = 8  # rows, below which lengths and overlaps show little
_WIDE = re.compile(r"[\u2e80-\u9fff\uac00-\ud7af]")  # one such character says as much as three letters
_VALUE = re.compile(
    r"[-+−.\s]*\d[-+\d.,:/%TZe\s]*|true|false|nan|none|null|n/?a|https?://\S+"
    r"|\w{3} \w{3} \d\d \d\d:\d\d:\d\d \w+ \d{4}",  # Mechanical Turk's times
    re.IGNORECASE,
)
_PRINTED_DATA = re.compile(r"""\[\s*([-\d.'"\[{(].*)?\]|\{\s*(['"].*)?\}""", re.DOTALL)
_LONG = 500  # characters, from which a text is no sentence or name, and its length need not follow another's
_ARTICLES = ("article", "document", "doc", "story", "transcript", "dialogue")
_REQUESTS = ("prompt", "instruction", "question")
_IDENTIFIER = re.compile(r"[!-~]+")


class Evidence(IntEnum):
    """How far a column's cells look like a model's outputs."""

    NONE = 0  # numbers, lists, labels, or a template around another column
    UNRELATED = 1  # text that does not follow the rows' other texts
    UNCLEAR = 2
    PLAUSIBLE = 3  # it changes with the segment, and its length follows the segment's
    STRONG = 4  # it shares its wording with the row's reference or other output


def sample(table: Table, name: str) -> list[Cell]:
    """Cells from all over the column. Every column gives those of the same rows."""
    return table.columns[name].cells(slice(None, None, max(1, len(table) // _SAMPLE)))


def _filled(cells: Sequence[Cell]) -> list[str]:
    return [cell.strip() for cell in cells if isinstance(cell, str) and cell.strip()]


def _size(text: str) -> int:
    return len(text) + 2 * len(_WIDE.findall(text))


def _mostly(found: Sequence[object]) -> bool:
    return 2 * sum(map(bool, found)) > len(found)


def is_structured(cells: Sequence[Cell]) -> bool:
    """Lists or objects, as such or printed."""
    texts = _filled(cells)
    return any(isinstance(cell, list | dict) for cell in cells) or _mostly([_PRINTED_DATA.fullmatch(t) for t in texts])


def is_values(cells: Sequence[Cell]) -> bool:
    """Numbers, dates, truth values or links."""
    texts = _filled(cells)
    return bool(texts) and sum(bool(_VALUE.fullmatch(text[:200])) for text in texts) > 0.8 * len(texts)


def is_text(cells: Sequence[Cell]) -> bool:
    return bool(_filled(cells)) and not is_values(cells) and not is_structured(cells)


def is_sentences(cells: Sequence[Cell]) -> bool:
    texts = _filled(cells)
    return is_text(cells) and median(map(_size, texts)) >= 20 and not _mostly([*map(_IDENTIFIER.fullmatch, texts)])


def repeats(cells: Sequence[Cell]) -> bool:
    """Whether a few values come again and again, as categories do."""
    texts = _filled(cells)
    return len(texts) >= 4 and 2 * len(set(texts)) <= len(texts)


def _is_labels(cells: Sequence[Cell]) -> bool:
    """A few short values, each of them many times."""
    return is_text(cells) and not is_sentences(cells) and repeats(cells)


def misnamed(table: Table) -> dict[str, tuple[str, ...]]:
    """The roles that a column cannot have though its name says so, as a `source` that names the website."""
    samples = {name: sample(table, name) for name in table.header}
    found: dict[str, tuple[str, ...]] = {name: ("model",) for name, cells in samples.items() if _is_long(cells)}
    if any(map(is_sentences, samples.values())):
        found |= {name: ("source", "reference", "output") for name, cells in samples.items() if is_values(cells)}
    inputs = [name for name in samples if columns.usual_role(name) == "source" or columns.key(name) == "text"]
    if any(is_sentences(samples[name]) for name in inputs):
        found |= {name: ("source",) for name in inputs if _is_labels(samples[name])}
    return found


def _are_paragraphs(cells: Sequence[Cell]) -> bool:
    return is_sentences(cells) and median(map(_size, _filled(cells))) >= _LONG


def task_input(table: Table, roles: Mapping[str, str], chosen: Collection[str]) -> str | None:
    """In a table with no source, the article that was summarised or the prompt that was answered."""
    if {"source", "field"} & {*roles.values()}:
        return None
    free = {columns.key(name): name for name in table.header if roles.get(name) in (None, "document")}
    named = (
        (free[key], test) for keys, test in ((_ARTICLES, _are_paragraphs), (_REQUESTS, is_sentences))
        for key in keys if key in free and free[key] not in chosen
    )  # fmt: skip
    return next((name for name, test in named if test(sample(table, name))), None)


def _is_long(cells: Sequence[Cell]) -> bool:
    """Too much like running text for a name, as under `system` where that is a system prompt or a system's output."""
    return is_sentences(cells) and _mostly([text.count(" ") >= 5 and text[-1] in ".!?:" for text in _filled(cells)])


def as_outputs(cells: Sequence[Cell], sources: Sequence[Cell], others: Sequence[Sequence[Cell]]) -> Evidence:
    """`others` are the columns known to hold references or outputs. There may be none, and no `sources`."""
    targets = others[0] if others else []
    if not is_text(cells):
        return Evidence.NONE
    for anchors in (targets, sources):
        rows = [(cell, own) for cell, own in zip(cells, anchors, strict=False) if len(_filled([cell, own])) == 2]
        if rows and is_text(anchors):
            break
    else:
        return Evidence.PLAUSIBLE if is_sentences(cells) and not repeats(cells) else Evidence.UNCLEAR
    texts, beside = [cell for cell, _ in rows], [own for _, own in rows]
    if _is_template(cells, sources, *others):
        return Evidence.NONE
    if repeats(texts) and 2 * len(set(texts)) <= len(set(beside)):
        return Evidence.UNCLEAR if is_sentences(texts) else Evidence.NONE
    if not is_sentences(beside):  # single words and short phrases give nothing more to go by
        return Evidence.PLAUSIBLE if median(map(_size, _filled(texts))) < 60 else Evidence.UNCLEAR
    ratios = [_size(text) / _size(own) for text, own in rows]
    if median(ratios) < 1 / 3 and not is_sentences(texts):
        return Evidence.NONE
    if is_text(sources) and _overlap(cells, sources) > 0.8 and not (targets and _overlap(sources, targets) > 0.25):
        return Evidence.UNCLEAR  # the source tokenised, or a baseline that copies it
    if anchors is targets and _shares_wording(texts, beside):
        return Evidence.UNCLEAR if median(ratios) > 3 else Evidence.STRONG
    # Two versions of a long sentence in one language always have words in common.
    must_share = anchors is targets and median(map(_size, beside)) >= 60
    return min(_by_lengths(texts, beside, ratios), Evidence.UNCLEAR if must_share else Evidence.PLAUSIBLE)


def _by_lengths(texts: Sequence[str], beside: Sequence[str], ratios: Sequence[float]) -> Evidence:
    sizes = [_size(text) for text in beside]
    is_generated = _are_paragraphs(texts) or _are_paragraphs(beside)
    if len(sizes) >= _ENOUGH and pstdev(sizes) > 0.25 * fmean(sizes):
        try:
            follows = correlation(sizes, [_size(text) for text in texts])
        except StatisticsError:  # all of one length
            follows = 0
        if follows < 0.5:
            return (
                Evidence.UNRELATED
                if follows < 0.2 and not is_generated and len(sizes) >= 3 * _ENOUGH
                else Evidence.UNCLEAR
            )
    return Evidence.PLAUSIBLE if 0.4 <= median(ratios) <= 2.5 else Evidence.UNCLEAR


def _is_template(cells: Sequence[Cell], *others: Sequence[Cell]) -> bool:
    """As a prompt is: the row's other texts with the same words around them."""
    frames = []
    for row, cell in enumerate(cells):
        if isinstance(cell, str):
            frame = cell
            for text in _filled([column[row] for column in others if column]):
                frame = frame.replace(text, "") if len(text) >= 8 else frame
            frames += [frame] if frame != cell and _size(frame.strip()) >= 12 else []
    return 2 * len(frames) > len(_filled(cells)) and len(set(frames)) <= max(1, len(frames) // 4)


def _grams(text: str) -> set[str]:
    folded = fold(text[:1000])
    length = 2 if _WIDE.search(folded) else 4
    return {folded[start : start + length] for start in range(max(1, len(folded) - length + 1))}


def _overlap(cells: Sequence[Cell], others: Sequence[Cell]) -> float:
    """The mean share of character sequences that two columns have in common, row by row."""
    pairs = [[*map(_grams, texts)] for row in zip(cells, others, strict=True) if len(texts := _filled(row)) == 2]
    return fmean(2 * len(one & other) / (len(one) + len(other)) for one, other in pairs) if pairs else 0


def _shares_wording(texts: Sequence[str], targets: Sequence[str]) -> bool:
    """More than with another row's text, since any two texts of one language have something in common."""
    half = len(targets) // 2
    by_chance = _overlap(texts, [*targets[half:], *targets[:half]]) if half else 0.15
    return _overlap(texts, targets) > min(by_chance + 0.08, 0.4)
