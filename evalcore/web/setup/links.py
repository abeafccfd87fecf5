"""The links that a manager sends out."""

from urllib.parse import urlsplit

import streamlit as st

from evalcore.api.project import Project
from evalcore.web.downloads import download_table
from evalcore.web.state import public_url
from evalcore.web.widgets import explained, plain

_LISTED = 30


def show_links(project: Project, campaign: str) -> None:
    settings = project.protocol(campaign).settings
    if settings.qualification:
        st.info("Candidates cannot start until you have made the answer key, under **Review**.", icon=":material/key:")
    if urlsplit(public_url()).hostname in ("127.0.0.1", "localhost", "::1"):
        st.warning(
            "These links open on this computer only. To reach other people, whoever started Evalcore must give it a "
            "public address: see Hosting in the manual. Your campaigns are kept.",
            icon=":material/computer:",
        )
    links = project.links(campaign)
    if not links.empty:
        st.write("Send each person their own link. It needs no password, so they should not share it.")
        for name, link in links.head(_LISTED).itertuples(index=False):
            left, right = st.columns([1, 4], vertical_alignment="center")
            left.text(name)
            right.code(link, language=None, wrap_lines=True)
        if len(links) > _LISTED:
            st.caption(f"The download has all {len(links):,} links.")
    with st.container(horizontal=True):
        if not links.empty:
            download_table(links, "links", key="links")
        if st.button("Try it yourself", icon=":material/visibility:", help="Nothing that you do there counts"):
            with explained():
                st.link_button("Open the preview", project.preview_link(campaign), type="primary")
    if settings.join_limit:
        _show_open_link(project, campaign, settings.join_limit)


def _show_open_link(project: Project, campaign: str, places: int) -> None:
    st.subheader("Open link", anchor=False)
    st.write(f"Anyone with this link can join, up to {places:,} people. On Prolific, give it as the study's address.")
    if link := project.open_link(campaign):
        st.code(link, language=None)
        st.button("Turn the open link off", on_click=project.revoke_open_link, args=(campaign,))
    elif st.button("Make a new open link"):
        project.reissue_open_link(campaign)
        st.rerun()
    if code := project.protocol(campaign).settings.completion_code:
        st.caption(f"Those who finish see the completion code {plain(code)}.")
