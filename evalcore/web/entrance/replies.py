"""What the entrance's routes share: the page, cookies, and refusals as JSON."""

from collections.abc import Awaitable, Callable
from html import escape
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response

from evalcore.errors import EvalcoreError, StorageFailure
from evalcore.people.links import BROKEN
from evalcore.people.sessions import LIFETIME, Identity
from evalcore.web import auth
from evalcore.web.entrance.rates import TooFast
from evalcore.web.guard import comes_by_public_url
from evalcore.web.state import public_url

Body = TypeVar("Body", bound=BaseModel)
_HERE = Path(__file__).parent


def message_page(message: str, status: int = 200) -> HTMLResponse:
    html = (_HERE / "entrance.html").read_text(encoding="utf-8")
    return HTMLResponse(html.replace("{message}", escape(message)), status)


async def page(request: Request) -> Response:
    """Changes nothing, so a link preview uses nothing up."""
    return message_page("One moment…")


async def asset(request: Request) -> Response:
    kind = request.path_params["kind"]
    return FileResponse(_HERE / f"entrance.{kind}") if kind in ("js", "css") else Response(status_code=404)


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
