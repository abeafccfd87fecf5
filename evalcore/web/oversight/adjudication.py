"""The Adjudication tab: choose an output, read its evaluators' answers side by side, and decide."""

from collections.abc import Mapping
from html import escape
from typing import Any

import streamlit as st

from evalcore import languages
from evalcore.api.project import Project
from evalcore.campaigns.review.adjudication.cases import Case
from evalcore.campaigns.review.adjudication.queue import Queue
from evalcore.campaigns.review.quality.scores import raw_measures
from evalcore.numbers import counted
from evalcore.protocols.base import AnyProtocol
from evalcore.web import url
from evalcore.web.marks import highlight
from evalcore.web.oversight.decisions import ask_decisions
from evalcore.web.results import cards
from evalcore.web.widgets import done, explained, plain

Row = Mapping[Any, Any]
_QUEUES: dict[Queue, tuple[str, str]] = {
    "disagreements": ("Where scores differ", "No disagreement is waiting for a decision."),
    "errors": ("With marked errors", "No output with errors is waiting for a decision."),
    "all": ("Every judged output", "Nobody has judged anything yet."),
    "adjudicated": ("Already adjudicated", "Nothing has been adjudicated yet."),
}
_STATES = {"adjudicated": "adjudicated", "kept": "kept as judged", "answered again": "has a new answer"}


def adjudicate(project: Project, campaign: str) -> None:
    st.write(
        "Accept, reject or change what the evaluators gave, and your result counts in their place. Their own answers "
        "stay, agreement is measured on those, and each of them can read your corrections to their work."
    )
    protocol = project.protocol(campaign)
    with explained(stop=True):
        row = _choose(project, campaign, protocol)
    if row:
        output = {name: row[name] for name in ("segment", "model", "dataset")}
        case = project.adjudication_case(campaign, **output)
        if row["state"] == "answered again":
            st.warning("An answer arrived after your adjudication, which still counts. Check it, and save again.")
        _show_answers(row, case, {one.parts: one.label for one in raw_measures(protocol)})
        # Saving or undoing starts the widgets afresh, and so does a new answer, which changes the numbers.
        key = f"case-{row['item']}-{case.version}-{hash(repr(case.decisions))}"
        decisions = ask_decisions(case, protocol, key)
        with explained():
            _act(project, campaign, row, case, decisions)


def _choose(project: Project, campaign: str, protocol: AnyProtocol) -> Row | None:
    has_errors = any(measure.has_errors for measure in protocol.measures())
    kinds = [kind for kind in _QUEUES if kind != "errors" or has_errors]
    if protocol.settings.judgments_per_item == 1 and protocol.settings.disagreement is None:
        kinds.insert(1, kinds.pop(0))  # few outputs or none have two answers
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = {str(kind): _QUEUES[kind][0] for kind in kinds}
        kind = kinds[[*names].index(url.one("Outputs", "show", [*names], names.__getitem__, width=240))]
        segment = url.text("Only this segment", "segment", placeholder="Its name", width=150)
        queue = project.adjudication_queue(campaign, kind, segment=segment)
        rows = {row["item"]: row for row in queue.to_dict("records")}
        several = queue["dataset"].nunique() > 1
        labels = {item: _label(row, several) for item, row in rows.items()}
        # A box keeps its old text while its value stays, so one whose outputs stay is made anew as their states change.
        states = [row["state"] for row in rows.values()] if kind == "all" else []
        key = f"output-{campaign}-{kind}-{hash(tuple(states))}"
        item = (
            st.selectbox("Output to decide", labels, format_func=labels.__getitem__, width=440, key=key)
            if rows
            else None
        )
    if item is None:
        st.info("No output here has a segment of that name." if segment else _QUEUES[kind][1])
        return None
    threshold = protocol.settings.disagreement if kind == "disagreements" else None
    apart = f" whose scores differ by more than {threshold:g}" if threshold else ""
    listed = f" The first {len(rows):,} are listed." * (queue.attrs["outputs"] > len(rows))
    st.caption(f"This list has {counted(queue.attrs['outputs'], 'output')}{apart}.{listed}")
    return rows[item]


def _label(row: Row, with_dataset: bool) -> str:
    facts = [counted(row["errors"], "error")] * bool(row["errors"])
    facts += [f"scores differ by {round(row['difference'], 1):g}"] * bool(row["difference"] > 0)
    facts += [_STATES[row["state"]]] if row["state"] in _STATES else []
    place = [*[row["dataset"]] * with_dataset, f"Segment {row['segment']}", row["model"]]
    return " · ".join([*place, *filter(None, [", ".join(facts)])])


def _show_answers(row: Row, case: Case, labels: Mapping[str, str]) -> None:
    """The numbers on the marks are those of the list below."""

    def passage(words: str | None, tag: str, side: str, *names: str) -> str:
        marks = {(a, b, str(number)) for name in names for on, a, b, number in case.marks[name] if on == side and a < b}
        return cards.passage(words or "", tag, highlight(words or "", sorted(marks)))

    source, target = languages.source(case.language), languages.target(case.language)
    texts = {"Source": case.source and passage(case.source, source, "source", *case.marks)}
    texts["Reference"] = case.reference and passage(case.reference, target, "")
    columns = []
    for name in list(case.marks)[: cards.MOST_JUDGMENTS]:
        own = case.points[[name in names for names in case.points["evaluators"]]]
        gave = [f"{labels[question]}: {score:g}" for question, score in own[["question", "score"]].dropna().values]
        errors = own["number"][own["question"].isna()].tolist()
        gave += [f"Error{'s' * (len(errors) > 1)} {', '.join(map(str, errors))}"] if errors else []
        columns.append(
            f'<section><div class="who"><bdi>{escape(name)}</bdi></div>{passage(case.output, target, "output", name)}'
            f'<p class="values">{escape(" · ".join(gave) or "No errors")}</p></section>'
        )
    st.html(cards.STYLE)
    st.html(
        f'<article class="judged"><header><strong>{escape(row["model"])}</strong>'
        f"<span>{escape(row['dataset'])} · segment {escape(row['segment'])}</span></header>"
        f"<dl>{''.join(f'<dt>{name}</dt><dd>{html}</dd>' for name, html in texts.items() if html)}</dl>"
        f'<div class="judges">{"".join(columns)}</div></article>'
    )


def _act(project: Project, campaign: str, row: Row, case: Case, decisions: list[dict[str, Any]]) -> None:
    output, key = {name: row[name] for name in ("segment", "model", "dataset")}, row["item"]
    with st.container(horizontal=True):
        saving = st.button("Save the adjudication", type="primary", key=f"save-{key}")
        undoing = case.adjudicated and st.button("Undo the adjudication", key=f"undo-{key}")
        keeping = row["state"] == "waiting" and st.button(
            "Keep as judged", key=f"keep-{key}", help="Take it off the list. Every answer counts, averaged"
        )
        discarding = st.button(
            "Discard and replace", key=f"drop-{key}", type="tertiary",
            help="Exclude this segment for all models, and have one from the reserve judged",
        )  # fmt: skip
    if saving:
        scores = project.adjudicate(campaign, decisions=decisions, version=case.version, **output)
        labels = {measure.name: measure.label for measure in project.protocol(campaign).measures()}
        counts = "; ".join(f"{labels[name]} {round(score, 2):g}" for name, score in scores.items())
        done(
            plain(f"Segment {row['segment']} is adjudicated." + f" This output alone now has: {counts}." * bool(counts))
        )
    if undoing:
        project.undo_adjudication(campaign, **output)
        done("The evaluators' own answers count again.")
    if keeping:
        project.keep_item(campaign, row["item"])
        done("It is kept as judged.")
    if discarding:
        reason = (
            f"Evaluators differed by {row['difference']:.0f} points" if row["difference"] > 0 else "Discarded in review"
        )
        replaced = project.replace_segment(campaign, row["segment"], reason, row["dataset"])
        done("It is replaced from the reserve." if replaced else "It is discarded. The reserve had no replacement.")
