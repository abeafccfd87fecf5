"""What the entrance's routes share: the page, cookies, and refusals as JSON."""

from collections.abc import Awaitable, Callable
from html import escape
from typing import TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from evalcore.errors import EvalcoreError, StorageFailure
from evalcore.people.links import BROKEN
from evalcore.people.sessions import LIFETIME, Identity
from evalcore.web import auth
from evalcore.web.annotation import entrance_wording
from evalcore.web.document import document, part
from evalcore.web.entrance.rates import TooFast
from evalcore.web.guard import comes_by_public_url
from evalcore.web.state import public_url, served

Body = TypeVar("Body", bound=BaseModel)


def message_page(message: str, status: int = 200) -> HTMLResponse:
    body = part("entrance/entrance.html").replace("{message}", escape(message))
    script = f'<script type="module">{part("entrance/entrance.js")}</script>'
    return HTMLResponse(document(body + script, part("forms.css") + part("entrance/entrance.css")), status)


async def page(request: Request) -> Response:
    """Changes nothing, so a link preview uses nothing up."""
    return message_page("…")


def answer(campaign_id: int | None, status: int = 200, **content: object) -> Response:
    """What the page should ask or say, with the translations of the campaign that it is about."""
    if campaign_id is not None and (wording := entrance_wording(served().campaign_wording(campaign_id))):
        content["wording"] = wording
    return JSONResponse({key: value for key, value in content.items() if value}, status)


def set_cookie(request: Request, response: Response, name: str, value: str | None) -> Response:
    """None removes it."""
    public = urlsplit(public_url() if comes_by_public_url(request) else request.headers["origin"])
    response.set_cookie(
        name,
        value or "",
        max_age=int(LIFETIME.total_seconds()) if value else 0,
        path=f"{public.path}/",
        secure=public.scheme == "https",
        httponly=True,
        samesite="lax",
    )
    return response


def signed_in(request: Request, cookie: str, identity: Identity) -> Response:
    if identity.role != "evaluator":
        return set_cookie(request, JSONResponse({"next": "./"}), auth.STAFF_COOKIE, cookie)
    response = JSONResponse({"next": f"annotate?campaign={identity.campaign_id}"})
    return set_cookie(request, response, auth.evaluator_cookie(identity.campaign_id), cookie)


def posted(
    shape: type[Body],
) -> Callable[[Callable[[Request, Body], Response]], Callable[[Request], Awaitable[Response]]]:
    """Makes a route of a blocking function that takes a JSON body."""

    def decorate(handle: Callable[[Request, Body], Response]) -> Callable[[Request], Awaitable[Response]]:
        async def route(request: Request) -> Response:
            try:
                body = shape.model_validate_json(await request.body() or b"{}")
                return await run_in_threadpool(handle, request, body)
            except ValidationError:
                return JSONResponse({"error": BROKEN}, 400)
            except TooFast as refusal:
                return JSONResponse({"error": str(refusal)}, 429)
            except StorageFailure:
                return JSONResponse({"error": "The server cannot save anything just now. Try again shortly."}, 503)
            except EvalcoreError as refusal:
                return JSONResponse({"error": str(refusal)}, 403)

        return route

    return decorate
