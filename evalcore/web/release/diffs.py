"""A changed segment as HTML: both texts as a word diff, under the evaluators' marks. Every text is escaped."""

from collections.abc import Sequence
from html import escape

from evalcore import languages
from evalcore.numbers import decimals, fixed
from evalcore.web.marks import Span, highlight
from evalcore.web.results import cards
from evalcore.web.results.cards import Row
from evalcore.web.results.view import View


def card(segment: Row, judgments: Sequence[Row], view: View) -> str:
    """`segment` is a row of `changed_segments`, and `judgments` are those of both its outputs."""
    candidate, baseline = view.query.pair
    source, old, new = (_text(segment[name]) for name in ("source", "baseline_text", "candidate_text"))
    places = decimals([segment["baseline_score"], segment["candidate_score"]])
    scores = " → ".join(fixed(segment[name], places) for name in ("baseline_score", "candidate_score"))
    on_source = [(start, end, "") for one in judgments for start, end, _ in cards.marks(one, "source")]
    shown = cards.passage(source, languages.source(segment["language"]), highlight(source, on_source))
    differences = cards.differences(old, new)
    sides = []
    for role, model, words, tag, at in (("Baseline", baseline, old, "del", 0), ("Candidate", candidate, new, "ins", 2)):
        pieces = [(same, *edges[at : at + 2]) for same, *edges in differences]
        own = [one for one in judgments if one["model"] == model]
        own = cards.adjudication(own) or own
        sides.append(_side(f"{role}: {model}", words, tag, pieces, own, segment["language"], view))
    dataset, name = escape(segment["dataset"]), escape(segment["segment"])
    return (
        f'<article class="judged changed"><header><strong>{escape(view.measure.label)}: {scores}</strong>'
        f"<span><bdi>{dataset}</bdi> · segment <bdi>{name}</bdi></span></header>"
        + f"<dl><dt>Source</dt><dd>{shown}</dd></dl>" * bool(source)
        + f'<div class="judges">{"".join(sides)}</div></article>'
    )


def _text(cell: object) -> str:
    return cell if isinstance(cell, str) else ""


def _side(
    heading: str, words: str, tag: str, pieces: Sequence[tuple[int, ...]], judgments: Sequence[Row], language: str,
    view: View,
) -> str:  # fmt: skip
    """One model's text, with everyone's marks numbered through."""
    spans: list[Span] = []
    said, count, target = [], 0, languages.target(language)
    for judgment in judgments[: cards.MOST_JUDGMENTS]:
        spans += [(start, end, str(count + int(number))) for start, end, number in cards.marks(judgment, "output")]
        lines = [f"<li>{line}</li>" for line in cards.lines(judgment)]
        values = " · ".join([judgment["evaluator"], *cards.values(judgment["parts"], view.protocol)])
        said += [f'<p class="values"><bdi>{escape(values)}</bdi></p>', *cards.edits(judgment)]
        said += [f'<ol start="{count + 1}">{"".join(lines)}</ol>'] * bool(lines)
        count += len(lines)
    html = ""
    for same, left, right in pieces:
        own = [
            (max(0, start - left), end - left, number) for start, end, number in spans if start < right and left < end
        ]
        piece = highlight(words[left:right], own)
        html += piece if same or not piece else f"<{tag}>{piece}</{tag}>"
    text = cards.passage(words, target, html) if words else '<p class="values">There is no text.</p>'
    return f'<section><div class="who"><bdi>{escape(heading)}</bdi></div>{text}{"".join(said)}</section>'
