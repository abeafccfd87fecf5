"""The dashboard: the verdict, and the figures behind it, live."""

from dataclasses import replace

import streamlit as st

from evalcore.reports.scorecard.figures import has_scorecard, leads_with_scorecard
from evalcore.web import auth, pinned, url
from evalcore.web.downloads.report import report_button
from evalcore.web.live import live
from evalcore.web.results import comparing, overview, scorecard, scores, spending, studies
from evalcore.web.results.view import choose
from evalcore.web.widgets import explained, heading

project = auth.require("manager", "viewer")
with st.container(horizontal=True, vertical_alignment="center"):
    heading("Results")
    corner = st.container(width="content")
chosen = choose(project)


def show() -> None:
    with explained():
        if not (view := overview.show_verdict(replace(chosen, project=auth.require("manager", "viewer")))):
            return
        sections = {"Overview": overview.show, "Breakdown": scores.show}
        more = {"Does it hold?": comparing.show_robustness, "Evaluators' spread": studies.show_spread}
        if view.varies("model"):
            sections |= {"Head to head": comparing.show_pairs, "Can we stop?": comparing.show_stopping}
            if view.protocol.settings.is_adaptive:
                sections["Effort"], more["Can we stop?"] = spending.show, sections.pop("Can we stop?")
            elif view.protocol.rates_outputs_singly:
                more["Replay"] = spending.show_replay
        sections["Tables for a paper"] = studies.show_tables
        if view.project.pinned_names():
            sections["Pinned"] = pinned.show
        if title := view.protocol.findings_title:
            more[title] = studies.show_findings
        more["Model size"] = studies.show_attributes
        if leads_with_scorecard(view.protocol):
            sections = {"Scorecard": scorecard.show} | sections
            more["Tables for a paper"] = sections.pop("Tables for a paper")
        elif has_scorecard(view.protocol):
            more["Scorecard"] = scorecard.show
        url.tabs(sections, view, more=more, default="Breakdown" if {"by", "and"} & {*st.query_params} else None)


live(show)
with corner:
    report_button(project, chosen.query)
