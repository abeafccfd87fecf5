"""What the app relies on in Streamlit beyond its documented API. Any release may change these.

`tests/web/test_internals.py` names each one that has moved. It also checks those that need no code here: the
options in `.streamlit/config.toml`, the class names in the style sheets, the call that `clipboard.js` supplies to copy
buttons, and the session cookie in which OIDC sign-in keeps its state.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NoReturn

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# The routes that its pages need. The guard refuses the others.
OPEN_ROUTES = (
    "",  # its own scripts, and the empty shell of every page
    "/_stcore/stream",  # `navigation` and `auth.require` decide which pages run
    "/_stcore/health",
    "/_stcore/host-config",
    "/_stcore/bidi-components/{path:path}",
    "/component/{path:path}",
)
MANAGERS_ROUTES = ("/_stcore/metrics",)
UPLOAD_ROUTE = "/_stcore/upload_file/{session_id}/{file_id}"

_ended = ContextVar("ended", default=False)


def end_page() -> NoReturn:
    """In place of `st.stop`. See `whole_run`."""
    _ended.set(True)
    st.stop()


@contextmanager
def whole_run() -> Iterator[None]:
    """Makes a run that `end_page` ended look complete. Only then does Streamlit forget the last run's fragments.

    Otherwise a refresh that is on its way would draw them on the new page, or crash it where their place is gone.
    It also forgets the values of the widgets that the run did not reach, unless they have `persist_state`.
    """
    _ended.set(False)
    try:
        yield
    except BaseException as stopping:
        if isinstance(stopping, Exception) or not _ended.get():
            raise


def vouch_for_origin(scope: Scope) -> None:
    """Make a WebSocket whose origin the guard has accepted pass Streamlit's own check.

    Where a proxy has changed Host, that check would ask an outside service for this machine's address.
    """
    headers = MutableHeaders(scope=scope)
    if origin := headers.get("origin"):
        headers["host"] = origin.partition("://")[2]


class RelativeRedirects:
    """Streamlit sends `/results/` to `/results`, which behind a proxy is not `/evalcore/results`. `../results` is."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path: str = scope.get("path", "")
        if scope["type"] != "http" or path == "/" or not path.endswith("/"):
            await self.app(scope, receive, send)
            return

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] == 301:
                headers = MutableHeaders(scope=message)
                if headers.get("location", "").startswith("/"):
                    headers["location"] = "../" * (path.count("/") - 1) + headers["location"][1:]
            await send(message)

        await self.app(scope, receive, sending)
