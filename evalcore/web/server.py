"""The routes, middleware and lifetime of the app."""

import ctypes
import gc
import os
import platform
import signal
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from importlib.resources import files

from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, RedirectResponse

from evalcore.api.project import Project
from evalcore.campaigns import upkeep
from evalcore.errors import EvalcoreError
from evalcore.people.site import set_public_url
from evalcore.people.team import setup_link
from evalcore.store import backups, cancelling
from evalcore.web import entrance, launch, remote
from evalcore.web.annotation import routes as annotation
from evalcore.web.downloads import offers
from evalcore.web.guard import Guard
from evalcore.web.internals import RelativeRedirects
from evalcore.web.routing import Route, Who
from evalcore.web.state import public_url, served

_M_ARENA_MAX = -8


async def health(request: Request) -> JSONResponse:
    if problem := served().store.connection.health.problem():
        return JSONResponse({"status": "failing", "problem": problem}, 503)
    return JSONResponse({"status": "ok"})


async def plotly_script(request: Request) -> FileResponse:
    """The one that the Python package ships. `charts` adds its version to the address."""
    return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"), headers=annotation.KEEP)


async def ranking(request: Request) -> RedirectResponse:
    """Links to views of the ranking have been shared, and Results now holds those views."""
    return RedirectResponse(f"results?{request.url.query}")


ROUTES = [
    Route("/ranking", ranking, Who.ANYONE),
    Route("/api/health", health, Who.ANYONE),
    Route("/plotly.js", plotly_script, Who.ANYONE),
    offers.ROUTE,
    *remote.ROUTES,
    *entrance.ROUTES,
    *annotation.ROUTES,
]
MIDDLEWARE = [Middleware(Guard), Middleware(RelativeRedirects), Middleware(GZipMiddleware, compresslevel=6)]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    os.umask(0o077)  # also for the files that DuckDB makes by itself
    _tune()
    _cancel_work_at_exit()
    with ExitStack() as running:
        try:
            _start(running)
        except (EvalcoreError, OSError) as error:
            running.close()
            print(f"Error: {error}", file=sys.stderr, flush=True)
            os._exit(1)  # Uvicorn prints a traceback for anything raised here, even SystemExit
        yield


def _tune() -> None:
    # A save asks for the interpreter about forty times, and waits this long each time if a page is being drawn.
    sys.setswitchinterval(0.00002)
    gc.freeze()  # a full collection stops every thread, and need not walk the libraries
    if platform.libc_ver()[0] == "glibc":
        # Each page run has a new thread, and glibc keeps the freed memory of up to eight heaps a core.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _cancel_work_at_exit() -> None:
    """Uvicorn waits for every open request before it stops, however long that would take."""

    def cancel(number: int, frame: object) -> None:
        cancelling.stopping.set()
        if callable(handler := uvicorns[signal.Signals(number)]):
            handler(number, None)

    if threading.current_thread() is threading.main_thread():
        uvicorns = {number: signal.signal(number, cancel) for number in (signal.SIGINT, signal.SIGTERM)}


def _start(running: ExitStack) -> None:
    url = public_url()
    entrance.oidc.provider()  # half a configuration should fail now, not at someone's sign-in
    project = running.enter_context(served())
    running.enter_context(project.serving())
    set_public_url(project.store, url)
    project.store.connection.health.logged = True
    running.enter_context(backups.automatic(project.store))
    running.enter_context(upkeep.automatic(project.store))
    links = _demo_links(project) if launch.DEMO.is_set() else _safe_links(project)
    width = max(map(len, links)) + 1
    lines = [f"  {label + ':':{width}} {link}" for label, link in links.items()]
    print(f"\nEvalcore is running at {url}", f"Database: {project.path}\n", *lines, "", sep="\n", flush=True)


def _demo_links(project: Project) -> dict[str, str]:
    from evalcore import demo

    print("Preparing the demo…", file=sys.stderr, flush=True)
    evaluator = demo.prepare(project) or "see Links and settings"
    return {"Manager": project.manager_link(), "Evaluator, for any method": evaluator}


def _safe_links(project: Project) -> dict[str, str]:
    """Output that is not a terminal is a log, where no lasting token belongs."""
    if sys.stdout.isatty():
        return {"Manager": project.manager_link()}
    if link := setup_link(project.store):
        return {"Manager (works once)": link}
    return {"Manager": "your browser is still signed in; for another, `evalcore link` prints your link"}
