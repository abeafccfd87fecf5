"""The links that a manager sends out."""

from urllib.parse import urlsplit

import streamlit as st

from evalcore.api.project import Project
from evalcore.protocols.settings import CODES
from evalcore.web.downloads import download_table
from evalcore.web.oversight.admissions import explain_pass_mark, offer_key
from evalcore.web.state import public_url
from evalcore.web.widgets import explained

_LISTED = 30
_CODE_GOES_TO = ("finish", "did some work but cannot finish", "are screened out or fail the test")


def show_links(project: Project, campaign: str) -> None:
    settings = project.protocol(campaign).settings
    if settings.qualification:
        _show_key(project, campaign)
    if urlsplit(public_url()).hostname in ("127.0.0.1", "localhost", "::1"):
        st.warning(
            "These links open on this computer only. To reach other people, whoever started Evalcore must give it a "
            "public address: see Hosting in the manual. Your campaigns are kept.",
            icon=":material/computer:",
        )
    links = project.links(campaign)
    if not links.empty:
        st.write(
            "Send each person their own link. It needs no password, so they should not share it. "
            "People from earlier campaigns keep the link that they have."
        )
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
    codes = {who: code for name, who in zip(CODES, _CODE_GOES_TO, strict=True) if (code := getattr(settings, name))}
    if codes:
        st.subheader("Completion codes", anchor=False)
        for column, (who, code) in zip(
            st.columns(len(CODES), vertical_alignment="bottom"), codes.items(), strict=False
        ):
            column.caption(f"Those who {who} see:")
            column.code(code, language=None)


def _show_key(project: Project, campaign: str) -> None:
    answered, screens = project.key_progress(campaign)
    if answered < screens:
        needs = (
            f"Candidates cannot start until you have made the answer key. It has {answered} of its {screens} screens."
        )
        st.info(needs, icon=":material/key:")
        offer_key(project, campaign)
    else:
        explain_pass_mark(project, campaign)


def _show_open_link(project: Project, campaign: str, places: int) -> None:
    st.subheader("Open link", anchor=False)
    st.write(
        f"Anyone with this link can join, until {places:,} people have finished. A drop-out's place goes to the next "
        "to come. On Prolific, give the link as the study's address and choose URL parameters."
    )
    if link := project.open_link(campaign):
        st.code(link, language=None)
        st.button("Turn the open link off", on_click=project.revoke_open_link, args=(campaign,))
    elif st.button("Make a new open link"):
        project.reissue_open_link(campaign)
        st.rerun()
