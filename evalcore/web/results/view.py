"""The controls that the pages of results share, and what they choose."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any, ParamSpec, TypeVar

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from evalcore.api.project import Project
from evalcore.errors import listing
from evalcore.formats import language_names
from evalcore.protocols.base import AnyProtocol, Measure
from evalcore.reports.keys import ERROR_KEYS, KEYS
from evalcore.reports.query import Names, Query
from evalcore.reports.result import Result
from evalcore.reports.tables import Table
from evalcore.text import as_heading
from evalcore.web import charts, grid, url
from evalcore.web.charts import Palette
from evalcore.web.widgets import judgments_url, leave_for, pick_campaign, plain

P = ParamSpec("P")
R = TypeVar("R")
_spinners = count()
# A spinner among the content would nudge it at every refresh.
FLOATING_SPINNER = """<style>
div:has(> [class*="st-key-working-"]) { position: fixed; right: 1.5rem; bottom: 1rem; width: 11rem; z-index: 9 }
</style>"""


def _spoken(key: str) -> Callable[[str], str]:
    return language_names.label if key == "language" else str


@dataclass(frozen=True)
class View:
    project: Project
    query: Query
    protocol: AnyProtocol
    measure: Measure
    language: str | None = None  # within which the models are ranked, where they cannot be ranked over all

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

    @property
    def ranked(self) -> "View":
        """The part of this view in which models are compared."""
        return self.narrowed({"language": self.language}) if self.language else self

    @cached_property
    def ranking(self) -> Result:
        """Kept, so that everything drawn from this view agrees with its verdict."""
        return self.ranked.result("ranking")

    def varies(self, key: str) -> bool:
        """Whether it has several values in this view, counting those that nobody has judged yet."""
        return len(self.where.get(key) or self.project.filter_choices(self.campaigns, key)) > 1

    def palette(self, key: str = "model") -> Palette:
        return Palette(self.project.filter_choices(self.campaigns, key))

    def _language_names(self) -> dict[str, str]:
        """By code. Empty if two have one name, as their rows could then not be told apart."""
        names = {code: language_names.label(code) for code in self.project.filter_choices(self.campaigns, "language")}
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
    st.html(FLOATING_SPINNER)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=400):  # with no campaign, the advice then stands above its link
            campaign = pick_campaign(project)
        protocol = project.protocol(campaign)
        measures = {measure.name: measure for measure in protocol.measures()}
        measure = next(iter(measures.values()))
        if len(measures) > 1:
            measure = measures[url.one("Measure", "measure", list(measures), lambda n: measures[n].label, width=220)]
        campaigns, filters = [campaign], st.popover("Filters", icon=":material/filter_list:")
        if others := project.compatible_campaigns(campaign):
            with st.popover("Combine campaigns", icon=":material/merge:"):
                campaigns += url.several("Campaigns to add", "with", others, "None")
                st.caption("These use the same method and scheme, so their judgments can be counted together.")
        with filters:
            keys = ["model", "dataset", "language", "evaluator", *ERROR_KEYS * (measure.has_errors or drilling)]
            keys += [*project.attribute_keys(campaigns), *["campaign"] * (len(campaigns) > 1), "document"]
            where = choose_filters(project, campaigns, [*keys, *("segment", "purpose") * drilling])
            discards = not drilling and url.switch(
                "Put discarded judgments back",
                "discards",
                "Count what a manager has excluded, to see what that changed.",
            )
            originals = project.has_adjudications(campaigns) and url.switch(
                "Before adjudication",
                "originals",
                "Count the evaluators' own answers, also where they were adjudicated.",
            )
            adjusted = not drilling and url.switch(
                "Always adjust for each evaluator's harshness",
                "adjusted",
                "Some people mark harder than others. Where models met different evaluators, that is taken out anyway.",
            )
    active = [f"together with {listing(campaigns[1:])}"] * (len(campaigns) > 1) + ["with discards"] * discards
    active += ["adjusted for harshness"] * adjusted + ["the answers before adjudication"] * originals
    active += [f"{as_heading(key).lower()}: {listing(map(_spoken(key), values), 4)}" for key, values in where.items()]
    if active:
        st.caption(":material/filter_list: Showing " + plain("; ".join(active)))
    return View(
        project,
        Query.of(campaigns, measure.name, where, discards=discards, originals=originals, adjusted=adjusted),
        protocol,
        measure,
    )


def _choices(project: Project, campaigns: Sequence[str], key: str) -> list[str]:
    names = project.filter_choices(campaigns, key)
    groups = [name.partition("/")[0] for name in names if "/" in name and key == "error_type"]
    return list(dict.fromkeys(groups + names))


def choose_filters(project: Project, campaigns: list[str], keys: list[str]) -> dict[str, list[str]]:
    where = {}
    for key in keys:
        options = None if key in ("segment", "document") else _choices(project, campaigns, key)
        if options is None or len(options) > 1 or key in st.query_params:
            placeholder = {"purpose": "Those that are scored"}.get(key, "All" if options else "All, or type a name")
            where[key] = url.several(as_heading(key), key, options, placeholder, _spoken(key))
    return {key: values for key, values in where.items() if values}


def lead(sentence: str) -> None:
    st.subheader(plain(sentence), anchor=False)


def remark(result: Result, after: Result | None = None) -> None:
    """Its notes, but for those that were given with an earlier result on the page."""
    if notes := [note for note in result.notes if after is None or note not in after.notes]:
        st.caption(":material/info: " + plain(" ".join(notes)))
    else:
        st.empty()  # holds the place, or a new note would redraw the table below and lose its sort


def nothing_yet(view: View) -> None:
    if view.where:
        st.info("No judgment matches these filters. Remove one under **Filters**.")
    else:
        st.info("Nothing has been scored yet. Results appear here by themselves as evaluators send their judgments.")


def computed(compute: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    """With a spinner, which only appears if the wait is long enough to notice."""
    with st.container(key=f"working-{next(_spinners)}"), st.spinner("Working it out…"):
        return compute(*args, **kwargs)
