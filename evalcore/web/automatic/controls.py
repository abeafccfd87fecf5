"""The choices that every view of the metrics offers."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
import streamlit as st

from evalcore.api.project import Project
from evalcore.errors import InvalidInput
from evalcore.formats import language_names
from evalcore.protocols.base import Measure
from evalcore.web import auth, url, widgets
from evalcore.web.downloads.report import remember_scoring
from evalcore.web.internals import end_page

_ABOUT = (
    "**BLEU** counts the word n-grams that an output shares with its reference, and **chrF** the character n-grams. "
    "**TER** counts the edits that would turn one into the other, and is slower the first time."
)


def known(project: Project) -> pd.DataFrame:
    """Each metric's label and direction, by name."""
    return project.metric_list().set_index("metric")


def pick_metrics(project: Project, models: Sequence[str]) -> dict[str, Any]:
    """The keyword arguments that every metric operation takes."""
    metrics = known(project)
    names = url.pills(
        "Metrics",
        "metric",
        list(metrics.index),
        [name for name in metrics.index if name != "ter"],
        format_func=lambda name: widgets.plain(metrics.loc[name, "label"]),
        help=_ABOUT,
    )
    return {"metrics": names} | pick_options(project, models)


def pick_options(project: Project, models: Sequence[str]) -> dict[str, Any]:
    metrics = known(project)
    with st.popover("Options", icon=":material/tune:"):
        lowercase = url.switch(
            "Ignore upper and lower case", "lowercase", "This affects BLEU and chrF. TER always ignores case."
        )
        meaning = "Use this where a human translation is listed as one of the models."
        references = url.several(
            "Models to use as references", "reference", models, "The dataset's own references", help=meaning
        )
        _directions(project, metrics[metrics["imported"]])
    return {"lowercase": lowercase, "reference_models": references}


def _directions(project: Project, imported: pd.DataFrame) -> None:
    identity = auth.staff()
    for name, row in imported.iterrows() if identity and identity.role == "manager" else ():
        higher = bool(row["higher_is_better"])
        st.toggle(
            f"Higher {widgets.plain(row['label'])} is better",
            higher,
            on_change=lambda name=name, higher=higher: project.set_metric_direction(name, higher_is_better=not higher),
        )


def pick_comparison(project: Project) -> tuple[str, Measure, dict[str, Any]]:
    """A campaign, one of its measures, and the metrics to set against it."""
    with row():
        campaign = widgets.pick_campaign(project)
        measures = {measure.name: measure for measure in project.protocol(campaign).measures()}
        name = url.one("Human measure", "measure", list(measures), lambda name: measures[name].label, width=280)
    with row():
        options = pick_metrics(project, project.filter_choices(campaign, "model"))
    remember_scoring(campaign, options)
    return campaign, measures[name], options


def row() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom")


def one_language(table: pd.DataFrame) -> pd.DataFrame:
    languages = list(table["language"].unique())
    if len(languages) < 2:
        return table
    chosen = url.one("Language", "language", languages, language_names.label, width=250)
    return table[table["language"] == chosen]


@contextmanager
def or_advice() -> Iterator[None]:
    """Having nothing to score is no fault: say what would help, and end the page."""
    try:
        yield
    except InvalidInput as reason:
        st.info(widgets.plain(reason))
        st.caption(
            "A manager can import references on the **Data** page. If one of the models is a human translation, "
            "choose it as the reference under **Options**."
        )
        end_page()


def nothing_to_score() -> None:
    st.info(
        "There are no outputs to score yet. A manager can import them, with their references, on the **Data** page."
    )


def signatures(lines: Iterable[str]) -> None:
    with st.popover("Signatures", icon=":material/format_quote:"):
        st.caption("Quote these with the scores, so that others can get the same figures from sacreBLEU.")
        st.code("\n".join(lines), language=None, wrap_lines=True)


def notes(table: pd.DataFrame) -> None:
    if table.attrs["notes"]:
        st.warning("\n\n".join(map(widgets.plain, table.attrs["notes"])), icon=":material/info:")
