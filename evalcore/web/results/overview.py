"""The top of Results and its first tab: the whole round at a glance, each part a click from its detail."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from evalcore.campaigns.review.quality.agreement import ALPHA_NAME
from evalcore.formats import language_names
from evalcore.numbers import counted, fixed
from evalcore.reports.scorecard.figures import leads_with_scorecard
from evalcore.store.cache import sharing
from evalcore.text import as_heading
from evalcore.web import url
from evalcore.web.results import figures
from evalcore.web.results.scores import ordered, show_table
from evalcore.web.results.view import View, lead, nothing_yet, remark
from evalcore.web.widgets import explained, leave_for, plain

_MOST_ERROR_TYPES = 5
_MOST_COLUMNS = 6
_MOST_GROUPS = 30  # an attribute with more values is no overview
_SLOW_SECONDS = 20  # checks on the evaluators cost more than the ranking, and change slowly
# What reads as the nearest thing to "where is each model good?", in that order.
_ACROSS = ("language", "dataset")


def show_verdict(view: View) -> View | None:
    """The sentence that every tab stands under. Returns the view with its language, or None if nothing is scored."""
    ranking, opening = view.ranking, ""
    if ranking.table.empty:
        nothing_yet(view)
        return None
    if "language" in ranking.keys:  # standardised scores are ranked within a language
        languages = ranking.table["language"].unique().tolist()
        language = url.one("Rank within", "ranked", languages, language_names.label, width=280)
        view, opening = replace(view, language=language), f"{language_names.label(language)}: "
    with st.container(gap="xsmall"):
        if len(ranking.table) > 1 or not leads_with_scorecard(view.protocol):  # else the scorecard has the verdict
            lead(opening + view.ranking.verdict)
        warn_of_flags(view)
        remark(view.ranking)
    return view


def warn_of_flags(view: View) -> None:
    with sharing(_SLOW_SECONDS):
        found = [view.project.quality_summary(campaign) for campaign in view.campaigns]
    if warnings := " ".join(summary.sentence for summary in found if summary.state == "warning"):
        st.warning(f"{plain(warnings)} The **Evaluators** page has the details.", icon=":material/flag:")
    else:
        st.empty()  # holds the place, or a new flag would redraw the table below and lose its sort


def show(view: View) -> None:
    attributes = view.project.attribute_keys(view.campaigns)
    grouping = [key for key in attributes if len(view.project.filter_choices(view.campaigns, key)) <= _MOST_GROUPS]
    keys = [key for key in (*_ACROSS, *grouping) if view.varies(key)]
    panels: list[Callable[[View], None]] = [_ranking, *(partial(_by, key) for key in keys[:1])]
    panels += [_errors] * view.measure.has_errors
    panels += [partial(_by, "evaluator")] * (len(panels) < 3 and view.varies("evaluator"))
    panels.append(_agreement)
    for start in range(0, len(panels), 2):
        for column, panel in zip(st.columns(2, gap="medium"), panels[start : start + 2], strict=False):
            with column, st.container(gap=None), explained():
                panel(view)
    ranking = view.ranking
    is_alone = len(ranking.table) == 1
    st.markdown("**The score in figures**" if is_alone else "**The ranking in figures**")
    st.caption(f"**{plain(ranking.measure.label)}:** {plain(ranking.measure.explanation)} {ranking.method}")
    if is_alone:
        ranking = replace(ranking, table=ranking.table.drop(columns=["rank", "cluster", "wins"], errors="ignore"))
    else:
        st.caption(
            "Wins counts the models that each one beats. A significance cluster, which a dashed line ends in the "
            "chart, stops where there is a clear drop to the models below. Click any mark, cell or row to read its "
            "judgments."
        )
    show_table(view.ranked, ranking, "ranking")


def _header(name: str, detail: str, go: Callable[[], None] | None = None) -> bool:
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center", wrap=False):
        st.markdown(f"**{plain(name)}**")
        icon = ":material/arrow_forward:"
        return st.button(detail, f"detail {name}", on_click=go, type="tertiary", icon=icon, icon_position="right")


def _open(tab: str, first: str = "", second: str = "") -> None:
    for name, value in {"tab": tab, "by": first, "and": second}.items():
        url.put(name, [value] if value else [])


def _ranking(view: View) -> None:
    ranking = view.ranking
    name, tab = ("Ranking, with 95% intervals", "Head to head") if len(ranking.table) > 1 else ("Score", "Breakdown")
    _header(name, tab, partial(_open, tab))
    drawn, scale = figures.as_ranked(ranking.table.head(figures.MOST_ROWS), ranking.measure)
    view.ranked.chart(figures.compact(figures.clustered(drawn, scale, view.palette())), "order", ranking.table)


def _by(key: str, view: View) -> None:
    _header(f"Model by {as_heading(key).lower()}", "Breakdown", partial(_open, "Breakdown", "model", key))
    # Standardised scores are shown within the language that is ranked.
    result = (view if key == "language" else view.ranked).result("report", by=("model", key), largest=_MOST_COLUMNS)
    table = result.table.dropna(subset="score")
    if table.empty:
        st.caption("There is no score here yet.")
        return
    place = {model: row for row, model in enumerate(view.ranking.table["model"])}
    table = table.sort_values("model", key=lambda models: models.map(place), kind="stable", ignore_index=True)
    drawn, scale = figures.as_ranked(view.named(table), result.measure)
    view.chart(figures.compact(figures.heat_map(drawn, "model", key, scale)), f"overview {key}", table)
    values = len(view.where.get(key) or view.project.filter_choices(view.campaigns, key))
    if table[key].nunique() == _MOST_COLUMNS < values:
        st.caption(f"These are the {_MOST_COLUMNS} of {values:,} with the most judgments.")


def _errors(view: View) -> None:
    _header("The costliest errors, all models together", "By model", partial(_open, "Breakdown", "error_type", "model"))
    result = view.result("report", by=("error_type",))
    table = ordered(result.table[result.table["score"] > 0], ["error_type"], result.measure).head(_MOST_ERROR_TYPES)
    if table.empty:
        st.caption("Nobody has marked an error here.")
        return
    figure = figures.single(table.drop(columns="judgments"), "error_type", result.measure, None)
    view.chart(figures.compact(figure), "overview errors", table)


def _agreement(view: View) -> None:
    if _header("The evaluators' agreement", "Evaluators"):
        leave_for("evaluators?" + urlencode({"campaign": view.campaigns[0]}))
    for campaign in view.campaigns:
        with sharing(_SLOW_SECONDS):
            found, summary = view.project.agreement(campaign), view.project.quality_summary(campaign)
        with st.container(gap="xsmall"):
            if len(view.campaigns) > 1:
                st.text(campaign)
            _show_alpha(view, found[found["statistic"].str.startswith(ALPHA_NAME)])
            if summary.state != "warning":  # which stands under the verdict
                st.caption(plain(summary.sentence))


def _show_alpha(view: View, alphas: pd.DataFrame) -> None:
    if alphas.empty:
        st.caption("No item has been judged by two people, so their agreement is unknown.")
        return
    labels = {measure.name: measure.label for measure in view.protocol.measures()}
    name = view.measure.name if (alphas["measure"] == view.measure.name).any() else alphas["measure"].iloc[0]
    row = alphas[alphas["measure"] == name].iloc[-1]  # the last is the one that suits the scale
    st.metric(plain(f"{row['statistic']}: {labels.get(name, name)}"), fixed(row["value"], 2) or None)
    interval = f"The 95% CI is {fixed(row['low'], 2)} to {fixed(row['high'], 2)}. " if pd.notna(row["low"]) else ""
    st.caption(
        f"1 is full agreement and 0 is chance. {interval}It rests on all {counted(row['items'], 'item')} that were "
        "judged more than once, whatever the filters."
    )
