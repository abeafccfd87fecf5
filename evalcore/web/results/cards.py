"""An output and its judgments as HTML, drawn from their stored parts. Every text passes through `escape`."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from html import escape
from itertools import pairwise
from typing import Any

from evalcore import languages, text
from evalcore.campaigns.review.quality.scores import raw_measures
from evalcore.protocols.base import AnyProtocol, Part

Row = Mapping[Any, Any]
Span = tuple[int, int, str]  # start, end and the error's number, if it is to be shown
MOST_JUDGMENTS = 24  # of one output
_MOST_COMPARED_TOKENS = 2000  # comparing is quadratic


def card(judgments: Sequence[Row], protocol: AnyProtocol) -> str:
    first = judgments[0]
    source, target = languages.source(first["language"]), languages.target(first["language"])
    place = [first["dataset"], f"segment {first['segment']}" if isinstance(first["segment"], str) else ""]
    marked = any(_spans(judgment, "output") for judgment in judgments)
    on_source = [(start, end, "") for judgment in judgments for start, end, _ in _spans(judgment, "source")]
    texts = [("Source", source, on_source), ("Reference", target, []), *[("Output", target, [])] * (not marked)]
    shown = "".join(
        f"<dt>{name}</dt><dd>{_passage(first[name.lower()], tag, highlight(first[name.lower()], spans))}</dd>"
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


def _passage(words: str, tag: str, html: str) -> str:
    return f'<p class="passage" lang="{escape(tag)}" dir="{languages.direction(tag, words)}">{html}</p>'


def _errors(judgment: Row) -> list[Row]:
    """In reading order, those on the output first."""
    errors = [part for part in judgment["parts"] if "start" in part["detail"]]
    return sorted(errors, key=lambda part: (part["detail"]["side"], part["detail"]["start"]))


def _spans(judgment: Row, side: str) -> list[Span]:
    details = enumerate((part["detail"] for part in _errors(judgment)), 1)
    return [(d["start"], d["end"], str(n)) for n, d in details if d["side"] == side and d["start"] < d["end"]]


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


def _judgment(judgment: Row, protocol: AnyProtocol, marked: bool) -> str:
    target = languages.target(judgment["language"])
    purpose = judgment["control"] if isinstance(judgment["control"], str) else judgment["purpose"]
    tags = [purpose] * (purpose != "test") + ["excluded"] * judgment["excluded"]
    tags += [judgment["origin"]] * (judgment["origin"] not in ("collected", "imported"))
    output = judgment["output"] or ""
    body = [_passage(output, target, highlight(output, _spans(judgment, "output")))] if marked else []
    body += [_edit(part["detail"], judgment["output"], target) for part in judgment["parts"] if part["kind"] == "edit"]
    items = "".join(f"<li>{line}</li>" for line in _lines(judgment))
    beside = judgment["beside"]
    against = [f"Against {beside}"] if isinstance(beside, str) and not protocol.rates_outputs_singly else []
    return (
        f'<section class="{"" if judgment["matches"] else "colleague"}"><div class="who">'
        f"<bdi>{escape(judgment['evaluator'])}</bdi>{''.join(f'<small>{escape(tag)}</small>' for tag in tags)}</div>"
        + "".join(body)
        + (f"<ol>{items}</ol>" if items else "")
        + f'<p class="values">{escape(" · ".join([*against, *_values(judgment["parts"], protocol)]))}</p></section>'
    )


def _lines(judgment: Row) -> Iterator[str]:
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


def _edit(detail: Row, output: str | None, tag: str) -> str:
    """The post-edit, with what was removed and added."""
    edited = detail["post_edit"]
    before, after = (_pieces(words) for words in (output or "", edited))
    if not output or len(before) + len(after) > _MOST_COMPARED_TOKENS:
        return _passage(edited, tag, escape(edited))
    html = []
    for change, *edges in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        old, new = escape("".join(before[edges[0] : edges[1]])), escape("".join(after[edges[2] : edges[3]]))
        html.append(new if change == "equal" else f"<del>{old}</del><ins>{new}</ins>")
    return _passage(edited, tag, "".join(html))


def _pieces(words: str) -> list[str]:
    """Tokens, each with the space that follows it."""
    edges = sorted({0, len(words), *(start for start, _ in text.tokens(words))})
    return [words[left:right] for left, right in pairwise(edges)]


def _values(parts: Sequence[Row], protocol: AnyProtocol) -> Iterator[str]:
    for measure in raw_measures(protocol):
        if (value := measure.of(Part(**part) for part in parts)) is not None:
            yield f"{measure.label}: {round(value, 2):g}"
