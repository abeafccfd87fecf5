"""The controls that the three pages share, and what they choose."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ParamSpec, TypeVar

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from evalcore.api.project import Project
from evalcore.errors import listing
from evalcore.protocols.base import AnyProtocol, Measure
from evalcore.reports.keys import ERROR_KEYS, KEYS
from evalcore.reports.query import Names, Query
from evalcore.reports.result import Result
from evalcore.reports.tables import Table
from evalcore.store.cache import sharing
from evalcore.web import charts, grid, url
from evalcore.web.charts import Palette
from evalcore.web.widgets import explained, judgments_url, language_label, leave_for, pick_campaign, plain

P = ParamSpec("P")
R = TypeVar("R")
# A spinner among the content would nudge it at every refresh.
_FLOATING_SPINNER = """<style>
div:has(> [class*="st-key-working-"]) { position: fixed; right: 1.5rem; bottom: 1rem; width: 11rem; z-index: 9 }
</style>"""


def title(key: str) -> str:
    return key.replace("_", " ").capitalize()


def _spoken(key: str) -> Callable[[str], str]:
    return language_label if key == "language" else str


@dataclass(frozen=True)
class View:
    project: Project
    query: Query
    protocol: AnyProtocol
    measure: Measure

    @property
    def campaigns(self) -> tuple[str, ...]:
        return self.query.campaigns

    @property
    def where(self) -> dict[str, tuple[str, ...]]:
        return dict(self.query.where)

    @property
    def keys(self) -> list[str]:
        """What the measure can be broken down by."""
        absent = {"segment"} | (set() if self.measure.has_errors else {*ERROR_KEYS})
        own = [key for key in KEYS if key not in absent and (key != "campaign" or len(self.campaigns) > 1)]
        return own + self.project.attribute_keys(self.campaigns)

    def result(self, table: Table, **changes: Any) -> Result:
        """A table of this view, or of one that differs from it in some fields of the query."""
        return computed(self.project.result, table, replace(self.query, **changes))

    def narrowed(self, where: Mapping[str, Names]) -> "View":
        return replace(self, query=self.query.narrowed(where))

    def palette(self, key: str = "model") -> Palette:
        return Palette(self.project.filter_choices(self.campaigns, key))

    def _language_names(self) -> dict[str, str]:
        """By code. Empty if two have one name, as their rows could then not be told apart."""
        names = {code: language_label(code) for code in self.project.filter_choices(self.campaigns, "language")}
        return names if len({*names.values()}) == len(names) else {}

    def named(self, table: pd.DataFrame) -> pd.DataFrame:
        """With names in place of language codes."""
        if "language" not in table:
            return table
        return table.assign(language=table["language"].replace(self._language_names()))

    def chart(self, figure: go.Figure, key: str, table: pd.DataFrame) -> None:
        """A figure whose marks lead to the judgments behind their rows of `table`."""
        seen = grid.last_drawn(key, table)
        charts.show(figure, key, lambda row: self.open_judgments(seen.loc[[row]].to_dict("records")[0]))

    def open_judgments(self, cell: Mapping[Any, Any]) -> None:
        """Go to the judgments behind a row of a report."""
        where = {key: str(cell[key]) for key in (*self.keys, "segment") if key in cell}
        if "language" in cell:
            codes = {name: code for code, name in self._language_names().items()}
            where["language"] = codes.get(cell["language"], cell["language"])
        group = self.measure.error_group
        if group and "error_type" not in self.where and group in _choices(self.project, self.campaigns, "error_type"):
            where.setdefault("error_type", group)
        query = replace(self.query, discards=False, adjusted=False).narrowed(where)
        leave_for(judgments_url(self.campaigns[0], query.url_parameters()))


def choose(project: Project, *, drilling: bool = False) -> View:
    """Campaign, measure and filters. `drilling` offers the filters of the Judgments page."""
    st.html(_FLOATING_SPINNER)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=420):  # with no campaign, the advice then stands above its link
            campaign = pick_campaign(project)
        protocol = project.protocol(campaign)
        measures = {measure.name: measure for measure in protocol.measures()}
        measure = next(iter(measures.values()))
        if len(measures) > 1:
            measure = measures[url.one("Measure", "measure", list(measures), lambda n: measures[n].label, width=250)]
        with st.popover("Filters", icon=":material/filter_list:"):
            others = project.compatible_campaigns(campaign)
            campaigns = [campaign, *(url.several("Campaigns to add", "with", others, "None") if others else [])]
            keys = ["model", "dataset", "language", "evaluator", *ERROR_KEYS * (measure.has_errors or drilling)]
            keys += [*project.attribute_keys(campaigns), *["campaign"] * (len(campaigns) > 1), "document"]
            where = _filters(project, campaigns, [*keys, *("segment", "purpose") * drilling])
            discards = not drilling and url.switch(
                "Put discarded judgments back",
                "discards",
                "Count what a manager has excluded, to see what that changed.",
            )
    active = [f"together with {listing(campaigns[1:])}"] * (len(campaigns) > 1) + ["with discards"] * discards
    active += [f"{title(key).lower()}: {listing(map(_spoken(key), values), 4)}" for key, values in where.items()]
    if active:
        st.caption(":material/filter_list: Showing " + plain("; ".join(active)))
    return View(project, Query.of(campaigns, measure.name, where, discards=discards), protocol, measure)


def _choices(project: Project, campaigns: Sequence[str], key: str) -> list[str]:
    names = project.filter_choices(campaigns, key)
    groups = [name.partition("/")[0] for name in names if "/" in name and key == "error_type"]
    return list(dict.fromkeys(groups + names))


def _filters(project: Project, campaigns: list[str], keys: list[str]) -> dict[str, list[str]]:
    where = {}
    for key in keys:
        options = None if key in ("segment", "document") else _choices(project, campaigns, key)
        if options is None or len(options) > 1 or key in st.query_params:
            placeholder = {"purpose": "Those that are scored"}.get(key, "All" if options else "All, or type a name")
            where[key] = url.several(title(key), key, options, placeholder, _spoken(key))
    return {key: values for key, values in where.items() if values}


def warn_of_flags(view: View) -> None:
    with sharing(20):  # flags cost more than the ranking, and change slowly
        found = [view.project.quality_summary(campaign) for campaign in view.campaigns]
    if warnings := " ".join(summary.sentence for summary in found if summary.state == "warning"):
        st.warning(f"{plain(warnings)} The **Evaluators** page has the details.", icon=":material/flag:")
    else:
        st.empty()  # holds the place, or a new flag would redraw the table below and lose its sort


def lead(sentence: str) -> None:
    st.subheader(plain(sentence), anchor=False)


def remark(result: Result) -> None:
    if result.notes:
        st.info("  \n".join(map(plain, result.notes)), icon=":material/info:")
    else:
        st.empty()  # holds the place, as for flags


def nothing_yet(view: View) -> None:
    if view.where:
        st.info("No judgment matches these filters. Remove one under **Filters**.")
    else:
        st.info("Nothing has been scored yet. Results appear here by themselves as evaluators send their judgments.")


def tabs(view: View, sections: Mapping[str, Callable[[View], object]]) -> None:
    """Only the open tab is computed, and its name is in the URL."""
    drawn = st.tabs(list(sections), key="tab", on_change="rerun", bind="query-params")
    for tab, show in zip(drawn, sections.values(), strict=True):
        if tab.open:
            with tab, explained():
                show(view)


def computed(compute: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    """With a spinner, which only appears if the wait is long enough to notice."""
    with st.container(key=f"working-{hash(repr((compute.__name__, args, kwargs)))}"), st.spinner("Working it out…"):
        return compute(*args, **kwargs)
