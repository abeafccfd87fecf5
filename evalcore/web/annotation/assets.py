"""The browser code as one file: the shared frame, each protocol's form, and their styles.

On a slow line, thirty small requests take longer than everything in them.
"""

import json
import re
from functools import cache
from hashlib import sha256
from pathlib import Path

from evalcore import protocols

HERE = Path(__file__).parent
# Only comments that start a line are removed, and their line breaks stay, so that line numbers in errors are right.
_COMMENT = re.compile(r"^[ \t]*(?://[^\n]*|/\*.*?\*/)", re.MULTILINE | re.DOTALL)


@cache
def sources(suffix: str) -> dict[str, str]:
    """The scripts or the style sheets, by names such as `frame/outbox.js` or `mqm/form.css`."""
    found = [*sorted(HERE.glob(f"frame/*{suffix}")), *sorted(protocols.FOLDER.glob(f"*/*{suffix}"))]
    return {f"{path.parent.name}/{path.name}": _without_comments(path) for path in found}


def _without_comments(path: Path) -> str:
    return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), path.read_text(encoding="utf-8"))


@cache
def bundle() -> str:
    """A module whose default export is `start(entry, parent, data)`. See loader.js."""
    styles = "".join(line.strip() + "\n" for sheet in sources(".css").values() for line in sheet.splitlines())
    contents = json.dumps({"scripts": sources(".js"), "styles": styles}, ensure_ascii=False)
    return f"{_without_comments(HERE / 'loader.js')}\nexport default starter({contents});\n"


@cache
def address() -> str:
    """Relative, so that it works under a sub-path. It changes with the code, so browsers can keep the file for good."""
    return f"screen/{sha256(bundle().encode()).hexdigest()[:12]}/screen.js"
