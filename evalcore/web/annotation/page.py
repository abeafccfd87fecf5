"""The page that evaluators' links lead to. It is plain HTML, since Streamlit's own script takes 20 s on a slow line."""

import json
from contextlib import suppress
from html import escape
from string import Template

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from evalcore.campaigns.session.evaluator import Evaluator, load_evaluator
from evalcore.errors import NotFound, StorageFailure
from evalcore.people.sessions import Identity
from evalcore.protocols.base import Json
from evalcore.store.records import load_campaign
from evalcore.web import auth
from evalcore.web.annotation import assets
from evalcore.web.annotation.consenting import entry_page
from evalcore.web.annotation.wording import NOT_SIGNED_IN
from evalcore.web.document import document
from evalcore.web.state import served

# The first few tasks travel while the code does. The rest follow once the first is on the screen.
_SCRIPT = Template("""<script type="module">
      const data = $data;
      data.firstReply = fetch(`api/work?campaign=$${data.campaign}&evaluator=$${data.evaluator}&count=2`);
      data.firstReply.catch(() => {});
      import(`./$${data.code}`).then(
        ({ default: start }) => start("frame/main.js", document.body, data),
        () => setTimeout(() => location.reload(), 5000),
      );
    </script>""")
# It stays while the screen runs, so it must style nothing else.
_STYLE = "body>main{max-width:30rem;margin:18vh auto 0;padding:0 1.25rem;font:1.1rem/1.5 system-ui,sans-serif}"
_LOADING = "<progress></progress><noscript><p>Turn on JavaScript to continue.</p></noscript>"


def evaluator_of(identity: Identity) -> Evaluator:
    assert identity.evaluator_id
    return load_evaluator(served().store, identity.evaluator_id)


def start_data(evaluator: Evaluator) -> Json:
    """What the browser code needs before it can ask for work."""
    campaign = evaluator.campaign
    return {
        "campaign": campaign.id,
        "evaluator": evaluator.id,
        "owner": evaluator.key,
        "protocol": campaign.protocol.name,
        "staff": evaluator.status in ("tester", "key"),
    }


def annotate(request: Request) -> Response:
    campaign = request.query_params.get("campaign")
    try:
        identity = auth.campaign_evaluator(request.cookies, campaign)
        if identity is None:
            return _not_signed_in(campaign or "")
        evaluator = evaluator_of(identity)
        if asking := entry_page(evaluator):
            return asking
    except StorageFailure:
        again = {"Refresh": "10"}
        return HTMLResponse(_page("<p>The server cannot reach its database just now.</p>"), 503, again)
    data = start_data(evaluator) | {"code": assets.address()}
    if data["staff"]:
        return RedirectResponse(f"try?campaign={evaluator.campaign.id}", 303)
    if campaign is None:
        return RedirectResponse(f"annotate?campaign={evaluator.campaign.id}", 303)
    settings = evaluator.campaign.protocol.settings
    script = _SCRIPT.substitute(data=json.dumps(data))
    return HTMLResponse(_page(_LOADING, script, settings.title, settings.wording.get("en")))


def _not_signed_in(campaign: str) -> Response:
    wording: dict[str, str] = {}
    with suppress(ValueError, NotFound), served().store.read() as db:
        wording = load_campaign(db, int(campaign[:18])).protocol.settings.wording
    heading, advice = (escape(wording.get(english) or english) for english in NOT_SIGNED_IN)
    return HTMLResponse(_page(f"<h1>{heading}</h1><p>{advice}</p>", language=wording.get("en")), 403)


def _page(message: str, script: str = "", title: str = "Evalcore", language: str | None = None) -> str:
    return document(f'<main dir="auto">{message}</main>{script}', _STYLE, title, language)
