"""The consent page and the questionnaire. They are plain forms, which need no script and stand in for /annotate."""

from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from evalcore import languages
from evalcore.campaigns.entry.forms import Form
from evalcore.campaigns.entry.steps import entry_of
from evalcore.campaigns.session.evaluator import Evaluator, load_evaluator
from evalcore.campaigns.session.wording import translatable
from evalcore.errors import InvalidInput, StorageFailure
from evalcore.protocols.settings import LONGEST_PERSONAL_ANSWER
from evalcore.web.document import document, part
from evalcore.web.routing import Route, Who
from evalcore.web.state import served

if TYPE_CHECKING:
    from jinja2 import Template

_WORDS = {
    "consent": translatable("Before you start"),
    "agree": translatable("I agree to take part"),
    "disagree": translatable("I do not agree"),
    "leaving": translatable("Then you cannot take part, and you will be asked nothing more."),
    "leave": translatable("Leave the study"),
    "questionnaire": translatable("About you"),
    "continue": translatable("Continue"),
}
_NOT_SAVED = translatable("The server cannot save anything just now. Try again shortly.")


@cache
def _template() -> "Template":
    from jinja2 import Environment

    page = part("annotation/consenting.html")
    return Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(page)


def entry_page(evaluator: Evaluator, problem: str = "", given: dict[str, str] | None = None) -> Response | None:
    """None if nothing stands between this evaluator and their work, or the end of it."""
    step = entry_of(served().store, evaluator).due
    if not step or served().next_tasks(evaluator.id, count=0)["state"] != "entering":
        return None
    settings = evaluator.campaign.protocol.settings
    form, words = Form.of(step, settings), {key: settings.wording.get(text) or text for key, text in _WORDS.items()}
    given = given if given and given.get("version") == form.version else {}

    def direction(text: str) -> str:
        return "rtl" if languages.direction(languages.UNKNOWN, text) == "rtl" else "ltr"

    body = _template().render(
        form=form, words=words, given=given, evaluator=evaluator, title=settings.title, direction=direction,
        problem=settings.wording.get(problem) or problem, longest=LONGEST_PERSONAL_ANSWER,
    )  # fmt: skip
    style, title = part("forms.css") + part("annotation/consenting.css"), f"{words[step]} · {settings.title}"
    page = document(body, style, title, settings.wording.get("en"), direction(words[step]))
    return HTMLResponse(page, 400 if problem else 200)


def _take(evaluator_id: int, given: dict[str, str]) -> Response:
    evaluator, version = load_evaluator(served().store, evaluator_id), given.get("version", "")
    onward = RedirectResponse(f"annotate?campaign={evaluator.campaign.id}", 303)
    # On a shared computer the cookie may by now be a colleague's, who has not read this page.
    if given.get("evaluator") != evaluator.key:
        return onward
    try:
        if "agrees" in given:
            served().give_consent(evaluator_id, version, given["agrees"] == "yes")
        else:
            count = len(evaluator.campaign.protocol.settings.questionnaire)
            served().answer_questionnaire(evaluator_id, version, [given.get(f"q{n}", "") for n in range(count)])
    except (InvalidInput, StorageFailure) as error:
        return entry_page(evaluator, str(error) if isinstance(error, InvalidInput) else _NOT_SAVED, given) or onward
    return onward


async def _enter(request: Request) -> Response:
    given = dict(parse_qsl((await request.body()).decode(errors="replace")))
    return await run_in_threadpool(_take, request.state.identity.evaluator_id, given)


ROUTE = Route("/enter", _enter, Who.EVALUATORS, ["POST"], largest_body=2**16)
