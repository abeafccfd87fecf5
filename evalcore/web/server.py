"""The routes, middleware and lifetime of the app."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from evalcore.web import auth
from evalcore.web.annotation import routes as annotation
from evalcore.web.state import served


async def health(request: Request) -> JSONResponse:
    return JSONResponse({"status": "ok"})


ROUTES = [Route("/api/health", health), *auth.ROUTES, *annotation.ROUTES]
MIDDLEWARE = [Middleware(GZipMiddleware, compresslevel=6)]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    with served() as project, project.serving():
        print(f"Manager: {project.manager_link()}", flush=True)
        yield
