"""The server's side of the JSON API: one request, from its body to the last byte of its reply.

The same code answers on the public port, for a token, and on the local socket, for the database's owner.
"""

import asyncio
import logging
import secrets
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile
from threading import Event
from typing import IO, Any, TypeVar

import anyio
from starlette.concurrency import iterate_in_threadpool, run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from evalcore.api import limits, parameters
from evalcore.api.arguments import Arguments
from evalcore.api.lazy import every_operation
from evalcore.api.project import Project
from evalcore.api.values import CHUNK, STREAM, Encoder, Json, line, tagged
from evalcore.errors import Cancelled, EvalcoreError, NotAllowed, NotFound, StorageFailure, in_words
from evalcore.store import cancelling, precedence
from evalcore.store.operation import operation
from evalcore.store.permissions import Caller

R = TypeVar("R")
ROUTE = "/api/v1/{operation}"
# A proxy closes a connection on which nothing is sent.
_HEARTBEAT_SECONDS = 15
_LOCAL_CALLS_AT_ONCE = 16
_STATUS = {
    limits.TooLarge: 413,
    NotAllowed: 403,
    NotFound: 404,
    StorageFailure: 503,
    Cancelled: 503,
    EvalcoreError: 400,
}


class Failed(EvalcoreError):
    """A fault in Evalcore itself. The server's log has the details."""


async def while_connected(receive: Receive, running: "asyncio.Future[R]", left: Event) -> R:
    """The result of some work, which `left` cancels if the caller hangs up. The request's body must have been read."""

    async def watch() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        left.set()

    watching = asyncio.ensure_future(watch())
    try:
        return await running
    finally:
        watching.cancel()


class Call(Response):
    """`project` acts for `caller`. The operation runs when one of `turns` is free."""

    def __init__(self, request: Request, project: Project, caller: Caller, turns: anyio.CapacityLimiter) -> None:
        self._request, self._project, self._caller, self._turns = request, project, caller, turns
        self._streams = STREAM in request.headers.get("accept", "")
        self._reports: deque[Json] = deque(maxlen=100)
        self._news = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        self._left = Event()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        cleanup = ExitStack()
        try:
            called = await run_in_threadpool(self._operation)
            body = cleanup.enter_context(SpooledTemporaryFile(limits.JSON_BYTES))  # noqa: SIM115
            await self._receive(body, limits.UPLOAD_BYTES if parameters.takes_uploads(called) else limits.JSON_BYTES)
            arguments = Arguments(called, body, self._project.path, cleanup, owner=self._caller.role == "owner")
            await self._reply(lambda: self._run(called, arguments), scope, receive, send)
        except EvalcoreError as error:
            await refusal(error)(scope, receive, send)
        except ClientDisconnect:
            pass
        finally:
            with anyio.CancelScope(shield=True):
                await run_in_threadpool(cleanup.close)

    def _operation(self) -> operation[..., Any]:
        name = self._request.path_params["operation"]
        called: operation[..., Any] | None = every_operation().get(name)
        if called is None:
            raise NotFound(f"The server has no operation '{name}'. After an upgrade, restart the server.")
        called.who.require(self._caller)
        return called

    async def _receive(self, body: IO[bytes], most: int) -> None:
        limits.check_size(int(self._request.headers.get("content-length", 0)), most)
        waiting = bytearray()
        try:
            async for chunk in self._request.stream():
                waiting += chunk
                limits.check_size(body.tell() + len(waiting), most)
                if len(waiting) >= CHUNK:
                    await run_in_threadpool(body.write, waiting)
                    waiting.clear()
            body.write(waiting)
            body.seek(0)
        except OSError as error:
            raise StorageFailure(f"The server could not store what was sent: {error.strerror}.") from None

    async def _reply(
        self, run: Callable[[], tuple[int, bytes, Encoder]], scope: Scope, receive: Receive, send: Send
    ) -> None:
        running = asyncio.ensure_future(anyio.to_thread.run_sync(run, limiter=self._turns))
        running.add_done_callback(lambda _: self._news.set())
        try:
            if self._streams:
                # Neither a proxy nor our own gzip may hold back the reports of progress.
                headers = {"X-Accel-Buffering": "no", "Content-Encoding": "identity"}
                await StreamingResponse(self._stream(running), 200, headers, STREAM)(scope, receive, send)
            else:
                status, text, _ = await while_connected(receive, running, self._left)
                await Response(text, status, media_type="application/json")(scope, receive, send)
        finally:
            self._left.set()
            await asyncio.wait([running])  # it may still be reading the temporary files

    async def _stream(self, running: "asyncio.Future[tuple[int, bytes, Encoder]]") -> AsyncIterator[bytes]:
        while not running.done():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), _HEARTBEAT_SECONDS)
            self._news.clear()
            reports = [line(self._reports.popleft()) for _ in range(len(self._reports))]
            yield b"".join(reports) or b"\n"
        _, text, encoder = running.result()
        yield b"".join(map(line, self._reports)) + text
        async for chunk in iterate_in_threadpool(encoder.following()):
            yield chunk

    def _progress(self, share: float, doing: str) -> None:
        """Never waits for the caller, because the writer thread may be the one that reports."""
        cancelling.check(self._left)
        self._reports.append({"progress": float(share), "doing": doing})
        self._loop.call_soon_threadsafe(self._news.set)

    def _run(self, called: operation[..., Any], arguments: Arguments) -> tuple[int, bytes, Encoder]:
        def path(encoder: Encoder, value: Path) -> Json:
            return encoder.file(value) if arguments.is_temporary(value) else tagged("path", value=str(value))

        encoder = Encoder(stream=self._streams, path=path)
        try:
            given = arguments.read(stream=self._request.headers.get("content-type") == STREAM)
            cancelling.check(self._left)
            if "progress" in called.signature.parameters:
                given["progress"] = self._progress
            with cancelling.until(self._left), precedence.unhurried():
                return 200, line({"result": encoder(self._project.perform(called, **given))}), encoder
        except Exception as error:
            failure = _explained(error, called)
            failure.args = (arguments.without_places(str(failure)),)
            return _status(failure), line(_described(failure)), Encoder(stream=False)


def local_app(project: Project, owner: Caller, key: str) -> ASGIApp:
    turns = anyio.CapacityLimiter(_LOCAL_CALLS_AT_ONCE)

    async def answer(request: Request) -> Response:
        if secrets.compare_digest(request.headers.get("authorization", "").encode(), f"Bearer {key}".encode()):
            return Call(request, project, owner, turns)
        return refusal(NotAllowed("This is not the server's key."))

    return Router([Route(ROUTE, answer, methods=["POST"])])


def _explained(error: Exception, called: operation[..., Any]) -> EvalcoreError:
    if isinstance(error, EvalcoreError):
        return error
    if isinstance(error, OSError):
        return StorageFailure(in_words(error))
    logging.getLogger(__name__).error("The API call %s failed", called.name, exc_info=error)
    return Failed(f"The server could not carry out {called.name}. Its log says why.")


def _status(error: EvalcoreError) -> int:
    return 500 if isinstance(error, Failed) else next(code for kind, code in _STATUS.items() if isinstance(error, kind))


def _described(error: EvalcoreError) -> Json:
    return {"error": str(error), "raised": Encoder(stream=False)(error)}


def refusal(error: EvalcoreError, status: int | None = None, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse(_described(error), status or _status(error), headers)
