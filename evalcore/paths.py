"""Where the files that are not Python modules live, in a checkout and in an installed wheel."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent


def database_path(path: str | Path | None = None) -> Path:
    return Path(path or os.environ.get("EVALCORE_DB") or "evalcore.duckdb").expanduser().resolve()
