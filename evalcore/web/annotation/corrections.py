"""The page on which evaluators read what the lead changed in their work. It needs no script."""

from collections.abc import Callable
from html import escape

from starlette.requests import Request
from starlette.responses import HTMLResponse

from evalcore import languages
from evalcore.campaigns.session.wording import translatable
from evalcore.protocols.base import Json
from evalcore.web.annotation.page import evaluator_of
from evalcore.web.document import document, part
from evalcore.web.marks import highlight
from evalcore.web.state import served

Translate = Callable[[str], str]
_TITLE = translatable("Corrections to your work")
_COUNTS = translatable("The organiser has reviewed {reviewed} of your answers, and corrected {corrected}.")
_NOTHING = translatable("None of your answers has been reviewed yet.")
_LATEST = translatable("Only the latest are shown.")
_BACK = translatable("Back to your tasks")
_REASON = translatable("Reason")
_CORRECTION = translatable("Correction")
_TEXTS = {"source": "Source", "reference": "Reference", "output": translatable("The text that you judged")}
_MISSING = "Something is missing"
_ACTIONS = {
    "reject": translatable("This was not counted as an error"),
    "change": translatable("This was changed"),
    "add": translatable("This error was added"),
}
_SIDES = {"given": translatable("Your answer"), "result": translatable("What counts")}


def corrections(request: Request) -> HTMLResponse:
    evaluator = evaluator_of(request.state.identity)
    found, wording = served().corrections(evaluator.id), evaluator.campaign.protocol.settings.wording

    def t(english: str) -> str:
        return escape(wording.get(english) or english)

    language, title = wording.get("en") or "en", wording.get(_TITLE) or _TITLE
    back = f'<p><a href="annotate?campaign={evaluator.campaign.id}">{t(_BACK)}</a></p>'
    rounds = "".join(_round(one, t) for one in found) or f"<p><bdi>{t(_NOTHING)}</bdi></p>"
    body, style = f"<main><h1>{t(_TITLE)}</h1>{back}{rounds}</main>", part("annotation/corrections.css")
    return HTMLResponse(document(body, style, title, language, languages.direction(language, title)))


def _round(found: Json, t: Translate) -> str:
    counts = t(_COUNTS)
    for name in ("reviewed", "corrected"):
        counts = counts.replace(f"{{{name}}}", f"{found[name]:,}")
    counts += f" {t(_LATEST)}" * (len(found["outputs"]) < found["corrected"])
    heading = f"<h2><bdi>{escape(found['title'])}</bdi> <small><bdi>{found['started']}</bdi></small></h2>"
    return f"{heading}<p><bdi>{counts}</bdi></p>{''.join(_output(output, t) for output in found['outputs'])}"


def _output(output: Json, t: Translate) -> str:
    texts = []
    for side, label in _TEXTS.items():
        if passage := output.get(side):
            errors = [change["result"] or change["given"] for change in output["changes"]]
            spans = [
                (error["start"], error["end"], str(number))
                for number, error in enumerate(errors, 1)
                if error.get("side") == side and error["start"] < error["end"]
            ]
            marked = highlight(passage["text"], spans)
            texts.append(
                f'<dt>{t(label)}</dt><dd lang="{escape(passage["lang"])}" dir="{passage["dir"]}">{marked}</dd>'
            )
    changes = "".join(f"<li>{_change(change, t)}</li>" for change in output["changes"])
    return f"<article><dl>{''.join(texts)}</dl><ol>{changes}</ol></article>"


def _change(change: Json, t: Translate) -> str:
    lines = {label: _described(change[side], t) for side, label in _SIDES.items() if change[side]}
    for label, typed in ((_CORRECTION, (change["result"] or {}).get("correction")), (_REASON, change["reason"])):
        lines |= {label: f"<bdi>{escape(typed)}</bdi>"} if typed else {}
    details = "".join(f'<p dir="auto">{t(label)}: {html}</p>' for label, html in lines.items())
    return f"<strong>{t(_ACTIONS[change['action']])}</strong>{details}"


def _described(given: Json, t: Translate) -> str:
    if "question" in given:
        return f"<bdi>{t(given['question'])}: {round(given['score'], 2):g}</bdi>"
    names = [*given["type"].split("/", 1)] if "type" in given else []
    words = f"<q><bdi>{escape(given['text'])}</bdi></q>" if given["text"] else f"<bdi>{t(_MISSING)}</bdi>"
    return f"{words} · <bdi>{', '.join(filter(None, ['/'.join(map(t, names)), t(given['severity'])]))}</bdi>"
