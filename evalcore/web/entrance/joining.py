"""The crowd's open link.

A participant id is no secret, so by itself it never leads to anyone's work. A worker is known again by a random
cookie of their browser's, or by the id of their submission, which Prolific gives only to them and the researcher.
"""

import hmac
from threading import Lock

from pydantic import Field
from starlette.requests import Request
from starlette.responses import Response

from evalcore.campaigns.roster.crowd import CLOSED, NoPlaceYet
from evalcore.campaigns.session.wording import translatable
from evalcore.errors import NotAllowed
from evalcore.people.links import new_token
from evalcore.web import auth
from evalcore.web.entrance import rates
from evalcore.web.entrance.replies import answer, posted, set_cookie, signed_in
from evalcore.web.entrance.signing import Link, displaced, enter
from evalcore.web.state import served

_BROWSER_COOKIE = "evalcore_browser"
# Prolific's have 24 characters. A shorter one, or a placeholder that was not filled in, could be guessed.
_SHORTEST_SUBMISSION = 20
_admitting = Lock()
_NO_COOKIES = translatable("Allow cookies for this site, then open the link again.")
_ENDED = translatable("Your access to this study has ended. Ask its organiser for a new link.")


class Arrival(Link):
    # The pattern also refuses a placeholder that the platform has not filled in.
    participant: str | None = Field(None, pattern=r"^[A-Za-z0-9][\w.@-]*$", max_length=100)
    submission: str | None = Field(None, max_length=100)
    # Only a press of the button takes a place, so a scanner that runs the page's script takes none.
    start: bool = False
    # On a shared computer: they are not the one who joined here before.
    someone_else: bool = False


@posted(Arrival)
def join(request: Request, arrival: Arrival) -> Response:
    with rates.counting_wrong_links(request):
        campaign_id, admits = served().follow_open_link(arrival.token)
    own = auth.evaluator_cookie(campaign_id)
    present = auth.evaluator_in(request.cookies, own)
    if present and not present.preview and arrival.participant in (None, present.name):
        return signed_in(request, request.cookies[own], present)
    browser = request.cookies.get(_BROWSER_COOKIE) or new_token()
    try:
        reply = _admit(request, arrival, campaign_id, _keys(browser, campaign_id, arrival), admits=admits)
    except rates.TooFast:
        raise
    except NotAllowed as refusal:
        reply = answer(campaign_id, 403, error=str(refusal), wait=isinstance(refusal, NoPlaceYet))
    return set_cookie(request, reply, _BROWSER_COOKIE, browser)


def _keys(browser: str, campaign_id: int, arrival: Arrival) -> list[str]:
    """With these, a second click, a lost reply or a later visit finds the same evaluator."""
    secrets = [browser]
    submission = arrival.submission or ""
    if arrival.participant and submission.isalnum() and len(submission) >= _SHORTEST_SUBMISSION:
        secrets.append(submission)
    who = f"{campaign_id} {arrival.participant or ''}".encode()
    return [hmac.new(secret.encode(), who, "sha256").hexdigest() for secret in secrets]


def _admit(request: Request, arrival: Arrival, campaign_id: int, keys: list[str], *, admits: bool) -> Response:
    is_new = arrival.someone_else and not arrival.participant
    if arrival.participant:
        rates.spend(rates.ARRIVALS, rates.address(request), arrival.participant)
    with _admitting:
        served().rejoin(campaign_id, arrival.participant, keys)
        token = None if is_new else served().returning_worker(keys)
        if token is None:
            if not admits:
                raise NotAllowed(CLOSED)
            if not arrival.start:
                return answer(campaign_id, ask=True, present=displaced(request, campaign_id))
            if _BROWSER_COOKIE not in request.cookies:
                raise NotAllowed(_NO_COOKIES)
            served().join(campaign_id, arrival.participant, keys)
            return signed_in(request, *served().sign_in(served().returning_worker(keys) or "", campaign_id))
    try:
        invitation = served().invitation(token)
    except NotAllowed:
        raise NotAllowed(_ENDED) from None
    if not (arrival.participant or arrival.start):  # with no id, only they can say whether it is still them
        return answer(campaign_id, ask=True, returning=invitation.name)
    return enter(request, token, invitation, campaign_id, replace=arrival.replace)
