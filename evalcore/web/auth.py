"""The role checks of pages and routes."""

from collections.abc import Mapping

import streamlit as st
from starlette.requests import HTTPConnection

from evalcore.api.project import Project
from evalcore.errors import EvalcoreError, NotAllowed
from evalcore.people import tokens
from evalcore.people.sessions import Identity
from evalcore.store.permissions import Caller
from evalcore.web.internals import end_page
from evalcore.web.routing import Who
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
        end_page()
    return served().acting_as(st.context.cookies[STAFF_COOKIE])


def account() -> None:
    """Who is signed in, and a way out."""
    if identity := staff():
        st.text(identity.name if identity.name == identity.role else f"{identity.name} ({identity.role})")
        if st.button("Sign out", icon=":material/logout:", type="tertiary"):
            served().sign_out(st.context.cookies.get(STAFF_COOKIE))
            # Loading the app afresh ends this session, with all that it holds and any refresh that is on its way.
            st.html("<script>location.assign('./')</script>", unsafe_allow_javascript=True)


def campaign_evaluator(cookies: Mapping[str, str], campaign_id: str | None) -> Identity | None:
    """The evaluator of one campaign; with None, of any campaign that this browser is signed in to."""
    wanted = evaluator_cookie(campaign_id or "")
    names = [name for name in cookies if name.startswith(wanted)] if campaign_id is None else [wanted]
    return next(filter(None, (evaluator_in(cookies, name) for name in reversed(names))), None)


def page_evaluator() -> Identity | None:
    return campaign_evaluator(st.context.cookies, st.query_params.get("campaign"))


def route_evaluator(request: HTTPConnection) -> Identity:
    """The evaluator of `?campaign=ID`. Blocks, so call it off the event loop."""
    if identity := evaluator_in(request.cookies, evaluator_cookie(request.query_params.get("campaign"))):
        return identity
    raise NotAllowed("You are signed out. Open your link again.")


def token_in(headers: Mapping[str, str]) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def caller_of(request: HTTPConnection, who: Who) -> Caller:
    """Whoever made a request, if a route for `who` admits them. Blocks, so call it off the event loop."""
    if who is Who.EVALUATORS:
        return route_evaluator(request)
    if who is Who.TOKENS:
        return tokens.admit(served().store, token_in(request.headers))
    roles = {Who.STAFF: ("manager", "viewer"), Who.MANAGERS: ("manager",)}.get(who, ())
    if (identity := staff_in(request.cookies)) and identity.role in roles:
        return identity
    raise NotAllowed("This is not open to your role, or you are not signed in.")


def explain_failure(error: Exception) -> bool:
    """Show an expected failure that no page caught, in place of Streamlit's crash box.

    A button's callback runs before its page's role check, so this is what a demoted manager's click leads to.
    """
    if not isinstance(error, EvalcoreError):
        return False
    from evalcore.web.widgets import plain

    if isinstance(error, NotAllowed):
        st.info(f"{plain(error)} Nothing was changed. Your access may have changed since this page was opened.")
    else:
        st.error(plain(error), icon=":material/error:")
    st.html('<p><a href="./" style="color: inherit">Go to the front page</a></p>')
    return True
