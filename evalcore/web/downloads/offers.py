"""The files that open pages offer, and the route that makes one when its button is pressed."""

import asyncio
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from threading import Event
from typing import BinaryIO, NamedTuple
from urllib.parse import quote
from weakref import WeakValueDictionary

import anyio
import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from evalcore.api.service import while_connected
from evalcore.errors import EvalcoreError
from evalcore.people.sessions import Identity
from evalcore.store import cancelling
from evalcore.web import auth
from evalcore.web.routing import Route, Who


class File(NamedTuple):
    name: str
    data: bytes | BinaryIO  # which is closed once it has been sent


@dataclass
class _Offer:
    token: str
    cookie: str | None
    identity: Identity | None
    make: Callable[[], File]


# Each offer is held by its page's session, and ends with it.
_offers: WeakValueDictionary[str, _Offer] = WeakValueDictionary()
# Threads of their own, so that downloads never take those that save answers.
_turns = anyio.CapacityLimiter(4)


def offer(key: str, make: Callable[[], File]) -> str:
    """The file's address. It stays the same while a live page is redrawn, and gives what was drawn last."""
    own: dict[str, _Offer] = st.session_state.setdefault("offered files", {})
    token = own[key].token if key in own else secrets.token_urlsafe()
    own[key] = _offers[token] = _Offer(token, st.context.cookies.get(auth.STAFF_COOKIE), auth.staff(), make)
    return f"api/download/{token}"


async def _download(request: Request) -> Response:
    found = _offers.get(request.path_params["token"])
    # The identity is compared too, since a role or a viewer's campaigns may have been narrowed meanwhile.
    asker = (request.cookies.get(auth.STAFF_COOKIE), await run_in_threadpool(auth.staff_in, request.cookies))
    if found is None or (found.cookie, found.identity) != asker:
        return JSONResponse({"error": "This download is not open to you. Reload the page and try again."}, 403)
    left = Event()
    with cancelling.until(left):
        making = asyncio.ensure_future(anyio.to_thread.run_sync(found.make, limiter=_turns))
    try:
        name, data = await while_connected(request.receive, making, left)
    except EvalcoreError as error:
        return JSONResponse({"error": str(error)}, 400)
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    if isinstance(data, bytes):
        return Response(data, headers=headers, media_type="application/octet-stream")
    return StreamingResponse(_pieces(data), headers=headers, media_type="application/octet-stream")


def _pieces(file: BinaryIO) -> Iterator[bytes]:
    with file:
        while piece := file.read(2**16):  # each is compressed on the thread that also answers evaluators
            yield piece


ROUTE = Route("/api/download/{token}", _download, Who.STAFF)
