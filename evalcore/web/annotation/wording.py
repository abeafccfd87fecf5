"""The strings that a campaign's `wording` can translate, read from the scripts that show them."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache

from evalcore.campaigns.session.wording import MESSAGES
from evalcore.web.annotation import assets

NOT_SIGNED_IN = ("You are not signed in", "Open the personal link that you were sent. Your work is where you left it.")
_TRANSLATED = re.compile(r'\bt\(\s*("(?:[^"\\]|\\.)*")')
# Nearly every evaluator meets these.
_EVERYDAY = (
    "Submit", "Back", "Continue", "Instructions", "Sign out", "{done} of {total} done", "Saved", "Saving…", "Source",
    "Reference", "You have finished", "Thank you. All your answers are saved, and you can close this page.",
    "Not saved yet: {n}", "Save correction", "Discard changes", "You answered this earlier. You can correct it.",
)  # fmt: skip
_MARKING = {"frame/marking.js", "frame/picker.js", "frame/row.js"}  # seen only in a form that marks errors


def _strings_in(scripts: Iterable[str]) -> list[str]:
    return [json.loads(quoted) for script in scripts for quoted in _TRANSLATED.findall(script)]


@cache
def _entrance_script() -> str:
    return (assets.HERE.with_name("entrance") / "entrance.js").read_text(encoding="utf-8")


def _entrance_strings() -> list[str]:
    return [*_strings_in([_entrance_script()]), *NOT_SIGNED_IN, *MESSAGES]


def entrance_wording(wording: Mapping[str, str]) -> dict[str, str]:
    """The part of a campaign's wording that may be sent to someone who has not signed in."""
    return {english: wording[english] for english in ["en", *_entrance_strings()] if wording.get(english)}


def interface_strings(protocol: str | None = None) -> list[str]:
    """What the setting `wording` can translate: the shared strings, and one protocol's or all. Commonest first."""
    scripts = assets.sources(".js")
    forms = [
        scripts[name] for name in scripts if (folder := name.split("/")[0]) != "frame" and protocol in (None, folder)
    ]
    unseen = set() if any("ui.Marking" in form for form in forms) else _MARKING
    frame = [scripts[name] for name in scripts if name.startswith("frame/") and name not in unseen]
    return list(dict.fromkeys([*_EVERYDAY, *_strings_in([*forms, *frame]), *_entrance_strings()]))
