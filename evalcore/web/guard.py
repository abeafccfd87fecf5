"""What every request passes first, Streamlit's own included: origin, role, size, and the reply's headers."""

from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from evalcore.errors import StorageFailure
from evalcore.web import auth
from evalcore.web.navigation import MANAGER, STAFF
from evalcore.web.state import public_url

LARGEST_BODY = 4 * 2**20
_UPLOAD = "/_stcore/upload_file/"
# Streamlit asks nobody who they are. A download's address is a hash of its contents, so only who saw it knows it.
_RESTRICTED: dict[str, tuple[str, ...]] = {"/media/": STAFF, _UPLOAD: MANAGER, "/_stcore/metrics": MANAGER}
_RESTRICTED |= dict.fromkeys(("/_stcore/agent/", "/auth/", "/oauth2callback"), ())  # Streamlit's, and unused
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
        elif scope["type"] == "websocket":
            await self._socket(scope)(scope, receive, send)
        else:
            refusal = await _refusal(HTTPConnection(scope))
            limited = receive if scope["path"].startswith(_UPLOAD) else _limited(receive)
            await (refusal or self.app)(scope, limited, _with_headers(scope["path"], send))

    def _socket(self, scope: Scope) -> ASGIApp:
        request = HTTPConnection(scope)
        if _is_foreign(request):
            return WebSocketClose(1008)
        if origin := request.headers.get("origin"):
            # Where a proxy has changed Host, Streamlit would ask an outside service for this machine's address.
            MutableHeaders(scope=scope)["host"] = origin.partition("://")[2]
        return self.app


def _is_foreign(request: HTTPConnection) -> bool:
    """Browsers name the page behind every write and every socket. Scripts name none, and hold no victim's cookie."""
    own = request.headers.get("origin", "").partition("://")[2] == request.headers.get("host")
    return not (own or comes_by_public_url(request))


async def _refusal(request: HTTPConnection) -> Response | None:
    path = request.scope["path"]
    if request.scope["method"] not in ("GET", "HEAD") and _is_foreign(request):
        return JSONResponse({"error": "This request came from another site."}, 403)
    roles = next((who for start, who in _RESTRICTED.items() if path.startswith(start)), None)
    if roles is None:
        return None
    try:
        identity = await run_in_threadpool(auth.staff_in, request.cookies)
    except StorageFailure:
        return JSONResponse({"error": "The server cannot read its database. Try again in a moment."}, 503)
    return None if identity and identity.role in roles else JSONResponse({"error": "This is not open to you."}, 403)


def _limited(receive: Receive) -> Receive:
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > LARGEST_BODY:
            raise HTTPException(413, "This request is too large.")
        return message

    return counted


def _with_headers(path: str, send: Send) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update(_HEADERS)
            if public_url().startswith("https:"):
                headers["Strict-Transport-Security"] = "max-age=15552000"
            if path.startswith("/media/") or "cache-control" not in headers:
                headers["Cache-Control"] = "no-store"
        await send(message)

    return sending
