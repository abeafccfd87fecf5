"""The browser code: the shared frame, and each protocol's form."""

import json
import re
from functools import cache
from hashlib import sha256
from pathlib import Path

from evalcore import protocols

FRAME = Path(__file__).with_name("frame")
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}
_TRANSLATED = re.compile(r'\bt\(\s*("(?:[^"\\]|\\.)*")')
# Nearly every evaluator meets these.
_EVERYDAY = (
    "Submit", "Back", "Continue", "Instructions", "Sign out", "{done} of {total} done", "Saved", "Saving…", "Source",
    "Reference", "You have finished", "Thank you. All your answers are saved, and you can close this page.",
    "Not saved yet: {n}", "Save correction", "Discard changes", "You answered this earlier. You can correct it.",
)  # fmt: skip
_MARKING = {"marking.js", "picker.js", "row.js"}  # seen only in a form that marks errors


@cache
def files() -> dict[str, Path]:
    """By the name in their URL, such as `frame/outbox.js` or `mqm/form.js`. Nothing else is served."""
    found = [*sorted(FRAME.iterdir()), *sorted(protocols.FOLDER.glob("*/*"))]
    return {f"{path.parent.name}/{path.name}": path for path in found if path.suffix in MEDIA_TYPES}


@cache
def version() -> str:
    """Part of every URL, so that browsers can keep the files for good and still see an upgrade."""
    return sha256(b"".join(path.read_bytes() for path in files().values())).hexdigest()[:12]


def interface_strings(protocol: str | None = None) -> list[str]:
    """What the setting `wording` can translate: the frame's strings, and one protocol's or all. Commonest first."""
    scripts = [path for name, path in files().items() if protocol is None or name.split("/")[0] in ("frame", protocol)]
    if not any("ui.Marking" in path.read_text(encoding="utf-8") for path in scripts):
        scripts = [path for path in scripts if path.name not in _MARKING]
    scripts.sort(key=lambda path: path.parent == FRAME)
    quoted = (found for path in scripts for found in _TRANSLATED.findall(path.read_text(encoding="utf-8")))
    return list(dict.fromkeys([*_EVERYDAY, *map(json.loads, quoted)]))
