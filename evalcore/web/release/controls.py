"""What the Releases page compares. Every choice is in the URL."""

from dataclasses import dataclass, replace
from functools import cached_property

import streamlit as st

from evalcore.api.project import Project
from evalcore.errors import InvalidInput
from evalcore.reports.query import Query, as_keys
from evalcore.reports.release.gate import Gate
from evalcore.web import url
from evalcore.web.results.view import FLOATING_SPINNER, View, choose_filters, computed
from evalcore.web.widgets import pick_campaign

_AS_A_WHOLE = "nothing"


@dataclass(frozen=True)
class Release:
    view: View  # its query holds the pair, and the keys in whose every slice the candidate must pass
    margin: str  # as typed

    @cached_property
    def gate(self) -> Gate:
        """On the whole round. A filter that left out the failing language must not turn the verdict into a pass."""
        return self._compared(replace(self.view.query, where=()))

    def sliced(self, by: tuple[str, ...]) -> Gate:
        is_the_gate = by == self.gate.keys and not self.view.where
        return self.gate if is_the_gate else self._compared(replace(self.view.query, by=by))

    def _compared(self, query: Query) -> Gate:
        try:
            margin = float(self.margin) if self.margin.strip() else None
        except ValueError:
            raise InvalidInput("The margin is a number with a decimal point, such as 0.5.") from None
        return computed(self.view.project.release, query, margin)

    @property
    def keys(self) -> list[str]:
        return slicing_keys(self.view)

    @property
    def name(self) -> str:
        """For downloads."""
        return f"{self.view.campaigns[0]} {' against '.join(self.view.query.pair)}"


def slicing_keys(view: View) -> list[str]:
    keys = ["language", "dataset", *view.project.attribute_keys(view.campaigns)]
    return keys + ["error_type", "severity"] * view.measure.has_errors


def choose(project: Project) -> Release:
    st.html(FLOATING_SPINNER)
    _open_on_a_release(project)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=230):
            campaign = pick_campaign(project)
        protocol, pair = project.protocol(campaign), _pair(project, campaign)
        measures = {measure.name: measure for measure in protocol.measures()}
        with st.popover("Rule", icon=":material/rule:"):
            measure = measures[url.one("Measure", "measure", list(measures), lambda name: measures[name].label)]
            view = View(project, Query.of(campaign, measure.name, pair=pair), protocol, measure)
            meaning = "How much worse than the baseline the candidate may be, in the units of the measure."
            margin = url.text("Margin", "margin", placeholder="The campaign's, or the default", help=meaning)
            by = _must_pass(view)
        with st.popover("Filters", icon=":material/filter_list:"):
            where = choose_filters(project, [campaign], [*slicing_keys(view), "document"])
    return Release(replace(view, query=view.query.narrowed(where).grouped(by)), margin)


def _open_on_a_release(project: Project) -> None:
    """With no campaign in the URL: the one last looked at if it has a baseline, else the newest that has."""
    if "campaign" not in st.query_params:
        names = sorted(project.campaigns()["campaign"], key=lambda name: name != st.session_state.get("campaign"))
        if found := next((name for name in names if project.protocol(name).settings.baseline), None):
            st.query_params["campaign"] = found


def _pair(project: Project, campaign: str) -> tuple[str, ...]:
    """The round's own come first, and so are the defaults."""
    models, baseline, candidates = project.contenders(campaign)
    if len(models) < 2:
        return ()
    offered = list(dict.fromkeys([*(candidates or reversed(models)), *models]))
    candidate = url.one("Candidate", "candidate", offered, width=180)
    others = sorted((model for model in models if model != candidate), key=lambda model: model != baseline)
    if st.query_params.get("baseline") == candidate:
        url.put("baseline", [])
    return candidate, url.one("Baseline", "baseline", others, width=180)


def _must_pass(view: View) -> tuple[str, ...]:
    def spoken(option: str) -> str:
        return "As a whole" if option == _AS_A_WHOLE else f"For every {option.replace('_', ' ').replace(',', ' and ')}"

    standing = ",".join(as_keys(view.protocol.settings.gate_by or "")) or _AS_A_WHOLE
    chosen = url.one("Must pass", "by", list(dict.fromkeys([standing, _AS_A_WHOLE, *slicing_keys(view)])), spoken)
    return () if chosen == _AS_A_WHOLE else as_keys(chosen)
