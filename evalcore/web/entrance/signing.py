"""Exchanges a personal link for a cookie, and ends it again."""

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from evalcore.web import auth
from evalcore.web.entrance import rates
from evalcore.web.entrance.replies import posted, set_cookie, signed_in
from evalcore.web.state import served


class Link(BaseModel):
    token: str = Field(max_length=100)


class Nothing(BaseModel):
    """An empty body."""


@posted(Link)
def sign_in(request: Request, link: Link) -> Response:
    with rates.counting_wrong_links(request):
        rates.spend(rates.SIGN_INS, link.token)
        return signed_in(request, *served().sign_in(link.token))


@posted(Nothing)
def sign_out(request: Request, _: Nothing) -> Response:
    """The evaluator of `?campaign=ID`, else the manager or viewer."""
    campaign = request.query_params.get("campaign")
    name = auth.STAFF_COOKIE if campaign is None else auth.evaluator_cookie(campaign)
    response = JSONResponse({"next": "./"})
    if name not in request.cookies:
        return response
    served().sign_out(request.cookies[name])
    return set_cookie(request, response, name, None)
