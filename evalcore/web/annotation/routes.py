"""The routes behind the annotation screen. `guard` caps their bodies, checks origins and forbids caching."""

from collections.abc import Callable

from pydantic import BaseModel, Field, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from evalcore.errors import EvalcoreError, InvalidInput, NotAllowed, StorageFailure
from evalcore.protocols.base import Json
from evalcore.protocols.settings import parse
from evalcore.web import auth
from evalcore.web.annotation import assets, page
from evalcore.web.routing import Route, Who
from evalcore.web.state import served

MOST_SUBMISSIONS = 100
KEEP = {"Cache-Control": "public, max-age=31536000, immutable"}
_LAST_POSITION = 2**31 - 1


class Query(BaseModel):
    evaluator: int
    after: int = Field(0, ge=0, le=_LAST_POSITION)
    before: int = Field(_LAST_POSITION, ge=0, le=_LAST_POSITION)


class Batch(BaseModel):
    submissions: list[Json] = Field(max_length=MOST_SUBMISSIONS)


def _work(query: Query, body: bytes) -> Json:
    return served().next_tasks(query.evaluator, query.after)


def _earlier(query: Query, body: bytes) -> Json:
    return {"tasks": served().earlier_tasks(query.evaluator, query.before)}


def _submit(query: Query, body: bytes) -> Json:
    try:
        batch = Batch.model_validate_json(body)
    except ValidationError:
        raise InvalidInput(f"Send JSON with a list `submissions` of at most {MOST_SUBMISSIONS} objects.") from None
    return {"acknowledgements": served().submit(query.evaluator, batch.submissions)}


def _own_query(request: Request) -> Query:
    """On a shared computer the cookie may by now be a colleague's, so each request says whose it is."""
    identity = auth.route_evaluator(request)
    query = parse(Query, dict(request.query_params), "This request cannot be used")
    if query.evaluator != identity.evaluator_id:
        raise NotAllowed("Someone else is signed in here. Open your own link again.")
    return query


def _route(path: str, method: str, handle: Callable[[Query, bytes], Json]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            query = await run_in_threadpool(_own_query, request)
            return JSONResponse(await run_in_threadpool(handle, query, await request.body()))
        except StorageFailure:
            # Its own words name files on the server.
            return JSONResponse({"error": "The server cannot reach its database just now."}, 503)
        except EvalcoreError as error:
            return JSONResponse({"error": str(error)}, 403 if isinstance(error, NotAllowed) else 400)

    return Route(path, endpoint, Who.EVALUATORS, [method])


async def _code(request: Request) -> Response:
    """A page from before an upgrade gets today's code too, but must not keep it under the old address."""
    current = request.url.path.endswith(assets.address())
    return Response(assets.bundle(), headers=KEEP if current else None, media_type="text/javascript")


ROUTES = [
    _route("/api/work", "GET", _work),
    _route("/api/earlier", "GET", _earlier),
    _route("/api/submit", "POST", _submit),
    Route("/screen/{version}/screen.js", _code, Who.ANYONE),
    Route("/annotate", page.annotate, Who.ANYONE),
]
