"""Pieces that many pages share. Streamlit reads most strings as Markdown: pass users' text through `plain`."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NoReturn
from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from evalcore.api.project import Project
from evalcore.errors import EvalcoreError
from evalcore.store.operation import Progress
from evalcore.web import auth
from evalcore.web.internals import end_page


def plain(text: object) -> str:
    """Text that Markdown shows as it is."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).splitlines()))
    # Streamlit finds links, emoji and arrows after unescaping, so a word joiner breaks those up.
    return re.sub(r"(\\[:@<>-]|www)(?=\S)", "\\1\u2060", escaped)


def heading(title: str, purpose: str = "") -> None:
    # While the browser leaves, the page keeps its shape: on an emptied one, a late refresh crashes Streamlit's script.
    place = st.empty()
    if url := st.session_state.pop("leaving_for", None):
        go = f"history.pushState(null, '', {json.dumps(url)}); dispatchEvent(new PopStateEvent('popstate'))"
        place.html(f"<script>{go}</script>", unsafe_allow_javascript=True)
    st.title(title, anchor=False)
    if purpose:
        st.caption(purpose)
    if message := st.session_state.pop("done", None):
        st.toast(message, icon=":material/check_circle:")


def done(message: str) -> NoReturn:
    """Redraw the page after a change, and say what happened."""
    st.session_state["done"] = message
    st.rerun()


def leave_for(url: str) -> NoReturn:
    """Have the browser open one of our pages, whose query is percent-encoded.

    After `st.switch_page`, a refresh that is already on its way would bring the old page's choices to the new one.
    """
    st.session_state["leaving_for"] = url
    st.rerun()


@contextmanager
def explained(*, stop: bool = False, lasting: bool = False) -> Iterator[None]:
    """Show an expected failure as a message, then carry on after the block or `stop` the page.

    A `lasting` message stays until it is dismissed. An action inside `live` needs that, or a refresh would wipe it.
    """
    try:
        yield
    except EvalcoreError as error:
        if lasting:
            st.toast(plain(error), icon=":material/error:", duration="infinite")
        else:
            st.error(plain(error), icon=":material/error:")
        if stop:
            end_page()


@contextmanager
def progress_bar() -> Iterator[Progress]:
    place = st.empty()
    try:
        yield lambda share, doing: place.progress(min(1.0, share), plain(doing))
    finally:
        place.empty()


def pick_campaign(project: Project, keep: Callable[[pd.DataFrame], pd.DataFrame] = lambda found: found) -> str:
    """The campaign in the URL, else the one last looked at. With none, or an unknown one, says so and ends the page."""
    found = keep(project.campaigns())
    if found.empty:
        st.info("There is no campaign to show here yet.")
        if (identity := auth.staff()) and identity.role == "manager":
            st.page_link("pages/new_campaign.py", label="Start a campaign", icon=":material/add_circle:")
        end_page()
    found = found.sort_values("state", key=lambda state: state == "archived", kind="stable")
    names = list(found["campaign"])
    name = st.query_params.get("campaign")
    if name is None:
        name = st.session_state["campaign"] if st.session_state.get("campaign") in names else names[0]
        st.query_params["campaign"] = name
    st.session_state["campaign_box"] = name if name in names else None
    st.selectbox(
        "Campaign", names, 0 if name in names else None, key="campaign_box", on_change=_change_campaign, width=420
    )
    if name not in names:
        st.warning(f"There is no campaign called “{plain(name)}” here. Choose one from the list.")
        end_page()
    st.session_state["campaign"] = name
    return name


def _change_campaign() -> None:
    """Filters and other choices belong to the campaign that is being left."""
    if name := st.session_state["campaign_box"]:
        tab = {"tab": st.query_params["tab"]} if "tab" in st.query_params else {}
        st.session_state["leaving_for"] = "?" + urlencode({"campaign": name} | tab)


def judgments_url(campaign: str, filters: Mapping[str, str | Sequence[str]]) -> str:
    """The Judgments page, narrowed by any breakdown column, by segment or by purpose."""
    return "judgments?" + urlencode({"campaign": campaign, **filters}, doseq=True)
