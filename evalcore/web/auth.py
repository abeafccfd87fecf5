"""The role checks of pages and routes."""

from collections.abc import Mapping

import streamlit as st
from starlette.requests import Request

from evalcore.api.project import Project
from evalcore.errors import NotAllowed
from evalcore.people.sessions import Identity
from evalcore.web.state import served

STAFF_COOKIE = "evalcore_staff"


def evaluator_cookie(campaign_id: object) -> str:
    """One a campaign: a colleague's link signs the last person out, and another campaign's does not."""
    return f"evalcore_campaign_{campaign_id}"


def staff_in(cookies: Mapping[str, str]) -> Identity | None:
    identity = served().identify(cookies.get(STAFF_COOKIE))
    return identity if identity and identity.role != "evaluator" else None


def evaluator_in(cookies: Mapping[str, str], name: str) -> Identity | None:
    identity = served().identify(cookies.get(name))
    return identity if identity and name == evaluator_cookie(identity.campaign_id) and identity.evaluator_id else None


def staff() -> Identity | None:
    return staff_in(st.context.cookies)


def require(*roles: str) -> Project:
    """The first line of every staff page and of every fragment: the project, if the role is among these."""
    identity = staff()
    if identity is None or identity.role not in roles:
        st.info("You are signed out, or this page is no longer open to you. Open your link again.")
        st.stop()
    return served().acting_as(st.context.cookies[STAFF_COOKIE])


def account() -> None:
    """Who is signed in, and a way out."""
    if identity := staff():
        st.text(identity.name if identity.name == identity.role else f"{identity.name} ({identity.role})")
        if st.button("Sign out", icon=":material/logout:", type="tertiary"):
            served().sign_out(st.context.cookies.get(STAFF_COOKIE))
            st.session_state.clear()
            st.switch_page("pages/welcome.py")


def campaign_evaluator(cookies: Mapping[str, str], campaign_id: str | None) -> Identity | None:
    """The evaluator of one campaign; with None, of any campaign that this browser is signed in to."""
    wanted = evaluator_cookie(campaign_id or "")
    names = [name for name in cookies if name.startswith(wanted)] if campaign_id is None else [wanted]
    return next(filter(None, (evaluator_in(cookies, name) for name in reversed(names))), None)


def page_evaluator() -> Identity | None:
    return campaign_evaluator(st.context.cookies, st.query_params.get("campaign"))


def route_evaluator(request: Request) -> Identity:
    """The evaluator of `?campaign=ID`. Blocks, so call it off the event loop."""
    if identity := evaluator_in(request.cookies, evaluator_cookie(request.query_params.get("campaign"))):
        return identity
    raise NotAllowed("You are signed out. Open your link again.")
