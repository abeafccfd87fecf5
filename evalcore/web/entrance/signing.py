"""Exchanges a personal link for a cookie, and ends it again."""

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from evalcore.errors import NotAllowed
from evalcore.people.sessions import Invitation
from evalcore.web import auth
from evalcore.web.entrance import rates
from evalcore.web.entrance.replies import answer, posted, set_cookie, signed_in
from evalcore.web.state import served


class Link(BaseModel):
    token: str = Field(max_length=100)
    # They have seen whose sign-in this would end, and go ahead.
    replace: bool = False


class PersonalLink(Link):
    # In place of a token: the campaign that this browser is already signed in to.
    signed_in_to: int | None = None
    campaign: int | None = None
    # Ask which campaign, where several have work. Otherwise it is the latest.
    choose: bool = False


class Nothing(BaseModel):
    """An empty body."""


@posted(PersonalLink)
def sign_in(request: Request, link: PersonalLink) -> Response:
    token = link.token if link.signed_in_to is None else _token_in_use(request, link.signed_in_to)
    with rates.counting_wrong_links(request):
        rates.spend(rates.SIGN_INS, token)
        invitation = served().invitation(token)
    waiting = [one for one in invitation.rounds if one.waiting]
    if link.choose and link.campaign is None and len(waiting) > 1:
        rounds = [
            {"campaign": one.campaign_id, "title": one.title, "languages": one.languages, "started": one.started}
            for one in waiting
        ]
        return answer(waiting[0].campaign_id, rounds=rounds, name=invitation.name)
    chosen = invitation.round(link.campaign)
    return enter(request, token, invitation, chosen.campaign_id if chosen else None, replace=link.replace)


def _token_in_use(request: Request, campaign_id: int) -> str:
    if token := served().link_behind(request.cookies.get(auth.evaluator_cookie(campaign_id), "")):
        return token
    raise NotAllowed("You are signed out. Open your link again.")


def enter(request: Request, token: str, invitation: Invitation, campaign_id: int | None, *, replace: bool) -> Response:
    """Sign in, unless that would end someone else's sign-in unasked."""
    if not replace and (present := displaced(request, campaign_id, invitation)):
        stay = "./" if campaign_id is None else f"annotate?campaign={campaign_id}"
        return answer(campaign_id, present=present, name=invitation.name, stay=stay)
    return signed_in(request, *served().sign_in(token, campaign_id))


def displaced(request: Request, campaign_id: int | None, newcomer: Invitation | None = None) -> str | None:
    """The name of whoever else holds the cookie that a sign-in would replace."""
    if campaign_id is None:
        staff = auth.staff_in(request.cookies)
        return staff.name if staff and not (newcomer and newcomer.name == staff.name) else None
    present = auth.evaluator_in(request.cookies, auth.evaluator_cookie(campaign_id))
    if present is None or present.preview or (newcomer and newcomer.person_id == present.person_id):
        return None
    return present.name


@posted(Nothing)
def sign_out(request: Request, _: Nothing) -> Response:
    """The evaluator of `?campaign=ID`, from all their campaigns in this browser; else the manager or viewer."""
    campaign = request.query_params.get("campaign")
    name = auth.STAFF_COOKIE if campaign is None else auth.evaluator_cookie(campaign)
    ending = [name] if name in request.cookies else []
    if leaver := auth.evaluator_in(request.cookies, name):
        signed_in_as = {key: auth.evaluator_in(request.cookies, key) for key in request.cookies}
        ending = [key for key, one in signed_in_as.items() if one and one.person_id == leaver.person_id]
    response = JSONResponse({"next": "./"})
    for key in ending:
        served().sign_out(request.cookies[key])
        set_cookie(request, response, key, None)
    return response
