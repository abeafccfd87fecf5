"""An output and its judgments as HTML, drawn from their stored parts. Every text passes through `escape`."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from html import escape
from itertools import pairwise
from pathlib import Path
from typing import Any

from evalcore import languages, text
from evalcore.campaigns.review.quality.scores import raw_measures
from evalcore.protocols.base import AnyProtocol, Part
from evalcore.web.marks import Span, highlight

Row = Mapping[Any, Any]
STYLE = Path(__file__).with_name("cards.css")
MOST_JUDGMENTS = 24  # of one output
_LONG = 1500  # characters; a longer text scrolls in a box
_MOST_COMPARED_TOKENS = 2000  # comparing is quadratic


def card(judgments: Sequence[Row], protocol: AnyProtocol) -> str:
    first = judgments[0]
    judgments = [*adjudication(judgments), *judgments]
    source, target = languages.source(first["language"]), languages.target(first["language"])
    place = [first["dataset"], f"segment {first['segment']}" if isinstance(first["segment"], str) else ""]
    place += [f"same text as {alike}"] if isinstance(alike := first.get("shared_with"), str) else []
    marked = any(marks(judgment, "output") for judgment in judgments)
    on_source = [(start, end, "") for judgment in judgments for start, end, _ in marks(judgment, "source")]
    texts = [("Source", source, on_source), ("Reference", target, []), *[("Output", target, [])] * (not marked)]
    shown = "".join(
        f"<dt>{name}</dt><dd>{passage(first[name.lower()], tag, highlight(first[name.lower()], spans))}</dd>"
        for name, tag, spans in texts
        if first[name.lower()]
    )
    columns = "".join(_judgment(judgment, protocol, marked) for judgment in judgments[:MOST_JUDGMENTS])
    more = len(judgments) - MOST_JUDGMENTS
    return (
        f'<article class="judged"><header><strong>{escape(first["model"])}</strong>'
        f"<span>{escape(' · '.join(filter(None, place)))}</span></header><dl>{shown}</dl>"
        f'<div class="judges">{columns}</div>'
        + (f"<footer>And {more:,} more. Filter by evaluator to see theirs.</footer>" if more > 0 else "")
        + "</article>"
    )


def adjudication(judgments: Sequence[Row]) -> list[Row]:
    """What counts in place of one output's judgments, in the shape of one of them; or nothing."""
    own = {"evaluator": "Adjudication", "origin": "collected", "purpose": "test", "control": None, "matches": True}
    decided = [one for one in judgments if one.get("adjudication") and one["counted"]]
    return [{**one, **own, "parts": one["adjudication"], "adjudication": None} for one in decided[:1]]


def passage(words: str, tag: str, html: str) -> str:
    kind = 'class="passage long" tabindex="0"' if len(words) > _LONG else 'class="passage"'
    return f'<p {kind} lang="{escape(tag)}" dir="{languages.direction(tag, words)}">{html}</p>'


def _errors(judgment: Row) -> list[Row]:
    """In reading order, those on the output first."""
    errors = [part for part in judgment["parts"] if "start" in part["detail"]]
    return sorted(errors, key=lambda part: (part["detail"]["side"], part["detail"]["start"]))


def marks(judgment: Row, side: str) -> list[Span]:
    details = enumerate((part["detail"] for part in _errors(judgment)), 1)
    return [(d["start"], d["end"], str(n)) for n, d in details if d["side"] == side and d["start"] < d["end"]]


def _judgment(judgment: Row, protocol: AnyProtocol, marked: bool) -> str:
    target = languages.target(judgment["language"])
    purpose = judgment["control"] if isinstance(judgment["control"], str) else judgment["purpose"]
    tags = [purpose] * (purpose != "test") + ["excluded"] * judgment["excluded"]
    tags += ["from an earlier round"] * bool(judgment.get("carried"))
    tags += ["before adjudication"] * bool(judgment.get("adjudication"))
    tags += [judgment["origin"]] * (judgment["origin"] not in ("collected", "imported", "identical"))
    output = judgment["output"] or ""
    body = [passage(output, target, highlight(output, marks(judgment, "output")))] if marked else []
    body += edits(judgment)
    body += [_said(part) for part in judgment["parts"] if part["kind"] in ("choice", "comment")]
    items = "".join(f"<li>{line}</li>" for line in lines(judgment))
    beside = judgment["beside"]
    against = [f"Against {beside}"] if isinstance(beside, str) and not protocol.rates_outputs_singly else []
    return (
        f'<section class="{"" if judgment["matches"] else "colleague"}"><div class="who">'
        f"<bdi>{escape(judgment['evaluator'])}</bdi>{''.join(f'<small>{escape(tag)}</small>' for tag in tags)}</div>"
        + "".join(body)
        + (f"<ol>{items}</ol>" if items else "")
        + f'<p class="values">{escape(" · ".join([*against, *values(judgment["parts"], protocol)]))}</p></section>'
    )


def _said(part: Row) -> str:
    question, answer = escape(part["measure"]), escape(part["detail"]["answer"])
    return f'<p class="passage" dir="auto"><small><bdi>{question}</bdi>:</small> {answer}</p>'


def lines(judgment: Row) -> Iterator[str]:
    def quoted(words: str) -> str:
        return f"“<bdi>{escape(words)}</bdi>”"

    for part in _errors(judgment):
        detail, name = part["detail"], ", ".join(filter(None, [part["error_type"], part["severity"]]))
        place = f", in the source: {quoted(detail['text'])}" if detail["side"] == "source" and detail["text"] else ""
        reason = f" <i><bdi>{escape(detail['reason'])}</bdi></i>" if detail.get("reason") else ""
        corrected = f" Correction: {quoted(detail['correction'])}." if detail.get("correction") else ""
        yield f"{escape(name)}{place}.{corrected}{reason}"
    for part in judgment["parts"]:
        if part["kind"] == "gap":
            outcome = "✓ right" if part["numerator"] else f"✗ the missing word was {quoted(part['detail']['key'])}"
            yield f"{quoted(part['detail']['answer'])} {outcome}"


def edits(judgment: Row) -> Iterator[str]:
    """The post-edit, if it is one, with what was removed and added."""
    output, tag = judgment["output"] or "", languages.target(judgment["language"])
    for edited in (part["detail"]["post_edit"] for part in judgment["parts"] if part["kind"] == "edit"):
        html = []
        for same, *edges in differences(output, edited):
            old, new = escape(output[edges[0] : edges[1]]), escape(edited[edges[2] : edges[3]])
            html.append(new if same else f"<del>{old}</del><ins>{new}</ins>")
        yield passage(edited, tag, "".join(html))


def differences(before: str, after: str) -> list[tuple[bool, int, int, int, int]]:
    """Stretches of whole words: whether they are the same, and their start and end in each text.

    A missing text, or one too long to compare, gives one stretch with nothing marked.
    """
    # Each token takes the space that follows it.
    one, other = (sorted({0, len(words), *(start for start, _ in text.tokens(words))}) for words in (before, after))
    if not before or len(one) + len(other) > _MOST_COMPARED_TOKENS:
        return [(True, 0, len(before), 0, len(after))]
    spaced = [[words[a:b] for a, b in pairwise(edges)] for words, edges in ((before, one), (after, other))]
    old, new = ([piece.rstrip() for piece in pieces] for pieces in spaced)
    if old == new:  # then the spaces are the change
        old, new = spaced
    found = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(change == "equal", one[a], one[b], other[c], other[d]) for change, a, b, c, d in found]


def values(parts: Sequence[Row], protocol: AnyProtocol) -> Iterator[str]:
    for measure in raw_measures(protocol):
        if (value := measure.of(Part(**part) for part in parts)) is not None:
            yield f"{measure.label}: {round(value, 2):g}"
