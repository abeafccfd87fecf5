"""Which model is better, how sure that is, and whether to stop; live."""

from dataclasses import replace
from functools import partial

import streamlit as st

from evalcore.web import auth
from evalcore.web.results import comparing, url
from evalcore.web.results.view import choose, computed, lead, nothing_yet, remark, tabs, warn_of_flags
from evalcore.web.widgets import explained, heading, language_label, live

project = auth.require("manager", "viewer")
heading("Ranking", "Which model is better, and how sure that is. This page keeps itself up to date.")
chosen = choose(project)


def show() -> None:
    view = replace(chosen, project=auth.require("manager", "viewer"))
    top = st.container()
    url.switch(
        "Adjust for each evaluator's harshness",
        "adjusted",
        "Some people mark harder than others. This estimates by how much, and takes it out of the scores.",
    )
    with explained():
        ranking = computed(view.project.ranking, view.campaigns, **comparing.options(view))
        if ranking.empty:
            nothing_yet(view)
            return
        opening = ""
        if "language" in ranking:  # standardised scores are ranked within a language
            language = url.one("Language", "ranked", ranking["language"].unique().tolist(), language_label, width=280)
            view, opening = replace(view, where=view.where | {"language": [language]}), f"{language_label(language)}: "
            ranking = computed(view.project.ranking, view.campaigns, **comparing.options(view))
        with top:
            lead(opening + ranking.attrs["verdict"])
            warn_of_flags(view)
            remark(ranking)
        sections = {"Order": comparing.show_order}
        if len(ranking) > 1:
            sections["Head to head"] = comparing.show_pairs
            sections["Can we stop?"] = comparing.show_stopping
            sections["Does it hold?"] = comparing.show_robustness
        tabs(view, {name: partial(show, ranking=ranking) for name, show in sections.items()})


live(show)
