"""A database that the release of format 1 (commit e36d5e4) wrote, and what that release read from it.

`write_format_1.py` made both. All its judgments are simulated, and its links lead nowhere else.
"""

import json
import lzma
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent


def unpack(path):
    """The file is a backup, which is also a whole database."""
    path.write_bytes(lzma.decompress((FOLDER / "format_1.duckdb.xz").read_bytes()))
    return path


@cache
def held():
    """Keys: judgments, scores and links (by campaign), staff_links, open_link and cookies (by role)."""
    return json.loads(lzma.decompress((FOLDER / "format_1.json.xz").read_bytes()))
