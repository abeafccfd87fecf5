"""Which model is better, how sure that is, and whether to stop; live."""

from dataclasses import replace
from functools import partial

import streamlit as st

from evalcore.web import auth, url
from evalcore.web.results import comparing
from evalcore.web.results.view import choose, lead, nothing_yet, remark, tabs, warn_of_flags
from evalcore.web.widgets import explained, heading, language_label, live

project = auth.require("manager", "viewer")
heading("Ranking", "Which model is better, and how sure that is. This page keeps itself up to date.")
chosen = choose(project)


def show() -> None:
    view = replace(chosen, project=auth.require("manager", "viewer"))
    top = st.container()
    adjusted = url.switch(
        "Always adjust for each evaluator's harshness",
        "adjusted",
        "Some people mark harder than others. Where models met different evaluators, that is taken out anyway.",
    )
    view = replace(view, query=replace(view.query, adjusted=adjusted))
    with explained():
        ranking = view.result("ranking")
        if ranking.table.empty:
            nothing_yet(view)
            return
        opening = ""
        if "language" in ranking.keys:  # standardised scores are ranked within a language
            language = url.one(
                "Language", "ranked", ranking.table["language"].unique().tolist(), language_label, width=280
            )
            view, opening = view.narrowed({"language": language}), f"{language_label(language)}: "
            ranking = view.result("ranking")
        with top:
            lead(opening + ranking.verdict)
            warn_of_flags(view)
            remark(ranking)
        sections = {"Order": comparing.show_order}
        if len(ranking.table) > 1:
            sections["Head to head"] = comparing.show_pairs
            sections["Can we stop?"] = comparing.show_stopping
            sections["Does it hold?"] = comparing.show_robustness
        tabs(view, {name: partial(show, ranking=ranking) for name, show in sections.items()})


live(show)
