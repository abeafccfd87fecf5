"""The crowd's open link.

A participant id is no secret, so it never leads to anyone's work. A browser is known by a random cookie of its
own, from which its session is derived: a second click, a lost reply or a later visit finds the same evaluator.
"""

import hmac
from threading import Lock

from pydantic import Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from evalcore.errors import NotAllowed
from evalcore.people.links import new_token
from evalcore.people.sessions import Identity
from evalcore.web import auth
from evalcore.web.entrance import rates
from evalcore.web.entrance.replies import posted, set_cookie, signed_in
from evalcore.web.entrance.signing import Link
from evalcore.web.state import served

_BROWSER_COOKIE = "evalcore_browser"
_admitting = Lock()


class Arrival(Link):
    # The pattern also refuses a placeholder that the platform has not filled in.
    participant: str | None = Field(None, pattern=r"^[A-Za-z0-9][\w.@-]{0,99}$")
    # Only a press of the button takes a place, so a scanner that runs the page's script takes none.
    start: bool = False


@posted(Arrival)
def join(request: Request, arrival: Arrival) -> Response:
    with rates.counting_wrong_links(request):
        campaign_id, admits = served().follow_open_link(arrival.token)
    own = auth.evaluator_cookie(campaign_id)
    present = auth.evaluator_in(request.cookies, own)
    if present and arrival.participant in (None, present.name):
        return signed_in(request, request.cookies[own], present)
    browser = request.cookies.get(_BROWSER_COOKIE) or new_token()
    cookie = hmac.new(browser.encode(), f"{campaign_id} {arrival.participant or ''}".encode(), "sha256").hexdigest()
    with _admitting:
        if identity := _returning(cookie):
            return signed_in(request, cookie, identity)
        if not admits:
            raise NotAllowed("This study is no longer taking new people.")
        if not arrival.start:
            return set_cookie(request, JSONResponse({"ask": True}), _BROWSER_COOKIE, browser)
        if _BROWSER_COOKIE not in request.cookies:
            raise NotAllowed("Allow cookies for this site, then open the link again.")
        rates.spend(rates.NEWCOMERS, rates.address(request), str(campaign_id))
        evaluator_id = served().join(campaign_id, arrival.participant)
        return signed_in(request, *served().sign_in_newcomer(evaluator_id, cookie))


def _returning(cookie: str) -> Identity | None:
    identity = served().identify(cookie)
    if identity is None and served().was_signed_in(cookie):
        raise NotAllowed("Your access to this study has ended. Ask its organiser for a new link.")
    return identity
