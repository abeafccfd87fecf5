"""Brings someone who opened a shared address while signed out back to it once they have signed in."""

import json
import re
from urllib.parse import unquote

import streamlit as st

from evalcore.web.internals import end_page
from evalcore.web.navigation import PAGES

_COOKIE = "evalcore_wanted"
_MINUTES = 30


def remember() -> None:
    """A cookie, since their link may well be opened in another tab."""
    _run(
        f"""const page = location.pathname.split("/").pop();
        if (page) document.cookie =
          `{_COOKIE}=${{encodeURIComponent(page + location.search)}}; max-age={60 * _MINUTES}; SameSite=Lax`;"""
    )


def go_back() -> None:
    """Ends the page if there is such an address. It can only be one of our own pages."""
    address = unquote(st.context.cookies.get(_COOKIE, ""))
    if address.partition("?")[0] in {entry.script for entry in PAGES}:
        quoted = re.sub("[<>]", lambda mark: f"\\u{ord(mark[0]):04x}", json.dumps(address))
        _run(f'document.cookie = "{_COOKIE}=; max-age=0"; location.replace({quoted});')
        end_page()


def _run(script: str) -> None:
    st.html(f"<script>{{ {script} }}</script>", unsafe_allow_javascript=True)
