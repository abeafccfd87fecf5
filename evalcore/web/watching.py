"""Ends a manager's or viewer's open page when they are removed, or may see less than it shows.

Every action is checked in any case. This clears what is already on the screen.
"""

from hashlib import sha256
from pathlib import Path

import streamlit as st
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from evalcore.people.sessions import Identity
from evalcore.web import auth

_SCRIPT = Path(__file__).with_name("watch.js").read_text(encoding="utf-8")


def _summary(identity: Identity | None) -> str:
    if identity is None:
        return ""
    limit = None if identity.campaign_ids is None else sorted(identity.campaign_ids)
    return sha256(repr((identity.role, identity.name, limit)).encode()).hexdigest()[:16]


def access(request: Request) -> Response:
    return JSONResponse({"access": _summary(auth.staff_in(request.cookies))})


def watch(identity: Identity | None) -> None:
    """The browser asks, since a timed Streamlit fragment would cost a script run and can race with a change of page."""
    html = f'<span data-access="{_summary(identity)}"></span><script>{_SCRIPT}</script>'
    st.html(html, unsafe_allow_javascript=True)
