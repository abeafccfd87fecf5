"""Sign-in, and the role checks of pages and routes."""

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse
from starlette.routing import Route

from evalcore.access.sessions import Identity
from evalcore.errors import NotAllowed
from evalcore.project import Project
from evalcore.web.state import served

STAFF_COOKIE = "evalcore_staff"
_SIGN_IN = """<!doctype html><meta charset="utf-8"><body><script>
fetch("api/signin", {method: "POST", body: JSON.stringify({token: location.hash.slice(1)})})
  .then((reply) => reply.json())
  .then(({next, error}) => next ? location.replace(next) : document.body.textContent = error);
</script>"""


def evaluator_cookie(campaign_id: object) -> str:
    """One a campaign: a colleague's link signs the last person out, and another campaign's does not."""
    return f"evalcore_campaign_{campaign_id}"


def staff() -> Identity | None:
    identity = served().identify(st.context.cookies.get(STAFF_COOKIE))
    return identity if identity and identity.role != "evaluator" else None


def require(*roles: str) -> Project:
    """The first line of every staff page and of every fragment: the project, if the role is among these."""
    identity = staff()
    if identity is None or identity.role not in roles:
        st.stop()
    return served()


def page_evaluator() -> Identity | None:
    """The evaluator of `?campaign=ID`; without it, of any campaign that this browser is signed in to."""
    wanted = evaluator_cookie(st.query_params.get("campaign", ""))
    cookies = st.context.cookies
    names = [wanted] if "campaign" in st.query_params else [name for name in cookies if name.startswith(wanted)]
    found = (served().identify(cookies.get(name)) for name in names)
    return next((identity for identity in found if identity and identity.role == "evaluator"), None)


def route_evaluator(request: Request) -> Identity:
    """The evaluator of `?campaign=ID`. Blocks, so call it off the event loop."""
    identity = served().identify(request.cookies.get(evaluator_cookie(request.query_params.get("campaign"))))
    if identity is None or identity.role != "evaluator":
        raise NotAllowed("You are signed out. Open your link again.")
    return identity


async def _page(request: Request) -> HTMLResponse:
    return HTMLResponse(_SIGN_IN)


async def _sign_in(request: Request) -> JSONResponse:
    try:
        cookie, identity = await run_in_threadpool(served().sign_in, str((await request.json())["token"]))
    except NotAllowed as refusal:
        return JSONResponse({"error": str(refusal)}, 403)
    annotates = identity.role == "evaluator"
    response = JSONResponse({"next": f"annotate?campaign={identity.campaign_id}" if annotates else "./"})
    name = evaluator_cookie(identity.campaign_id) if annotates else STAFF_COOKIE
    response.set_cookie(name, cookie, max_age=90 * 86_400, httponly=True, samesite="lax")
    return response


ROUTES = [Route("/signin", _page), Route("/api/signin", _sign_in, methods=["POST"])]
