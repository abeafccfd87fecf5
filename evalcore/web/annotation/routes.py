"""The routes behind the annotation screen. `guard` caps their bodies, checks origins and forbids caching."""

from collections.abc import Mapping

from pydantic import BaseModel, Field, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response

from evalcore.api.project import Project
from evalcore.campaigns.session.drafts import Draft
from evalcore.campaigns.session.screens import Shown
from evalcore.campaigns.session.work import AHEAD
from evalcore.errors import EvalcoreError, InvalidInput, NotAllowed, StorageFailure
from evalcore.protocols.base import Json
from evalcore.protocols.settings import parse
from evalcore.store import precedence
from evalcore.web.annotation import assets, consenting, corrections, page
from evalcore.web.routing import Route, Who
from evalcore.web.state import served

MOST_SUBMISSIONS = 100
LARGEST_DRAFT = 2**20
KEEP = {"Cache-Control": "public, max-age=31536000, immutable"}
_LAST_POSITION = 2**31 - 1


class Query(BaseModel):
    evaluator: int
    after: int = Field(0, ge=0, le=_LAST_POSITION)
    before: int = Field(_LAST_POSITION, ge=0, le=_LAST_POSITION)
    count: int = Field(AHEAD, ge=0, le=AHEAD)
    last: str | None = Field(None, max_length=64, description="The last submission acknowledged to this browser")


class Offer(BaseModel):
    assignment: int = Field(ge=0, lt=2**63)
    shown: Shown = Field(max_length=100)
    draft: Draft


class Batch(BaseModel):
    submissions: list[Json] = Field(max_length=MOST_SUBMISSIONS)


def _work(project: Project, query: Query, body: bytes) -> Json:
    return project.next_tasks(query.evaluator, query.after, query.count)


def _earlier(project: Project, query: Query, body: bytes) -> Json:
    return {"tasks": project.earlier_tasks(query.evaluator, query.before)}


def _submit(project: Project, query: Query, body: bytes) -> Json:
    try:
        batch = Batch.model_validate_json(body)
    except ValidationError:
        raise InvalidInput(f"Send JSON with a list `submissions` of at most {MOST_SUBMISSIONS} objects.") from None
    return {"acknowledgements": project.submit(query.evaluator, batch.submissions)}


def _draft(project: Project, query: Query, body: bytes) -> Json:
    try:
        offer = Offer.model_validate_json(body)
    except ValidationError:
        raise InvalidInput("Send JSON with an `assignment`, its `shown` and a `draft`.") from None
    return {"draft": project.save_draft(query.evaluator, offer.assignment, offer.shown, offer.draft)}


_HANDLERS = {"work": _work, "earlier": _earlier, "submit": _submit, "draft": _draft}


def respond(project: Project, signed_in: int, name: str, parameters: Mapping[str, str], body: bytes) -> JSONResponse:
    """Answer a call to `api/NAME` by the evaluator whose id is `signed_in`."""
    try:
        query = parse(Query, dict(parameters), "This request cannot be used")
        # On a shared computer the cookie may by now be a colleague's, so each request says whose it is.
        if query.evaluator != signed_in:
            raise NotAllowed("Someone else is signed in here. Open your own link again.")
        if query.last and not project.has_submission(query.evaluator, query.last):
            return JSONResponse({"error": "The server has lost answers that it had saved. Send them again."}, 409)
        return JSONResponse(_HANDLERS[name](project, query, body))
    except StorageFailure:
        # Its own words name files on the server.
        return JSONResponse({"error": "The server cannot reach its database just now."}, 503)
    except EvalcoreError as error:
        return JSONResponse({"error": str(error)}, 403 if isinstance(error, NotAllowed) else 400)


def _route(name: str, method: str, **limits: int) -> Route:
    async def endpoint(request: Request) -> Response:
        signed_in, body = request.state.identity.evaluator_id, await request.body()
        with precedence.urgent():
            return await run_in_threadpool(respond, served(), signed_in, name, request.query_params, body)

    return Route(f"/api/{name}", endpoint, Who.EVALUATORS, [method], **limits)


async def _code(request: Request) -> Response:
    """A page from before an upgrade gets today's code too, but must not keep it under the old address."""
    current = request.url.path.endswith(assets.address())
    return Response(assets.bundle(), headers=KEEP if current else None, media_type="text/javascript")


async def _worker(request: Request) -> Response:
    """A service worker can only look after pages beside or below its own address."""
    return FileResponse(assets.HERE / "worker.js", media_type="text/javascript")


ROUTES = [
    _route("work", "GET"),
    _route("earlier", "GET"),
    _route("submit", "POST"),
    _route("draft", "POST", largest_body=LARGEST_DRAFT),
    Route("/annotate-worker.js", _worker, Who.ANYONE),
    Route("/screen/{version}/screen.js", _code, Who.ANYONE),
    Route("/corrections", corrections.corrections, Who.EVALUATORS),
    consenting.ROUTE,
    Route("/annotate", page.annotate, Who.ANYONE),
]
