"""Starts the app from the command line, wherever it is installed."""

import runpy
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

from evalcore.paths import ROOT


def run(host: str, port: int, *, demo: bool) -> None:
    # Streamlit looks for its settings beside the launcher, which here is the `evalcore` script.
    config = dict(_flat(tomllib.loads((ROOT / ".streamlit/config.toml").read_text(encoding="utf-8"))))
    app = runpy.run_path(str(ROOT / "app.py"))["app"]
    app.run(config=config | {"server.address": host, "server.port": port})


def _flat(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
