"""What every request passes first, Streamlit's own included: origin, role, size, and the reply's headers."""

from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from evalcore.errors import NotAllowed, StorageFailure
from evalcore.web import auth, internals
from evalcore.web.routing import Rule, Who, find_rule
from evalcore.web.state import public_url

_HEADERS = {
    # Whatever a text or a library asks for, the browser calls no other host. AgGrid and Plotly need eval.
    "Content-Security-Policy": "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; "
    "style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'self'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


def comes_by_public_url(request: HTTPConnection) -> bool:
    """False for a page that reaches the server by another name, such as its own port behind a proxy."""
    public = urlsplit(public_url())
    return request.headers.get("origin") in (None, f"{public.scheme}://{public.netloc}")


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        rule = find_rule(scope["app"].routes, scope)
        refusal = await _refusal(HTTPConnection(scope), rule)
        if scope["type"] == "websocket":
            internals.vouch_for_origin(scope)
            await (WebSocketClose(1008) if refusal else self.app)(scope, receive, send)
        else:
            limited = receive if rule.largest_body is None else _limited(receive, rule.largest_body)
            await (refusal or self.app)(scope, limited, _with_headers(send))


def _is_foreign(request: HTTPConnection) -> bool:
    """Browsers name the page behind every write and every socket. Scripts name none, and hold no victim's cookie."""
    own = request.headers.get("origin", "").partition("://")[2] == request.headers.get("host")
    return not (own or comes_by_public_url(request))


async def _refusal(request: HTTPConnection, rule: Rule) -> Response | None:
    if request.scope.get("method") not in ("GET", "HEAD") and _is_foreign(request):
        return JSONResponse({"error": "This request came from another site."}, 403)
    if rule.who is Who.ANYONE:
        return None
    try:
        request.state.identity = await run_in_threadpool(auth.caller_of, request, rule.who)
    except StorageFailure:
        return JSONResponse({"error": "The server cannot read its database. Try again in a moment."}, 503)
    except NotAllowed as error:
        if rule.who is Who.TOKENS:
            return JSONResponse({"error": str(error)}, 401, {"WWW-Authenticate": "Bearer"})
        return JSONResponse({"error": str(error)}, 403)
    return None


def _limited(receive: Receive, largest: int) -> Receive:
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > largest:
            raise HTTPException(413, "This request is too large.")
        return message

    return counted


def _with_headers(send: Send) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update(_HEADERS)
            if public_url().startswith("https:"):
                headers["Strict-Transport-Security"] = "max-age=15552000"
            if "cache-control" not in headers:
                headers["Cache-Control"] = "no-store"
        await send(message)

    return sending
