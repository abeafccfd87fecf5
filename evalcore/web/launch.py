"""Starts the app from the command line, wherever it is installed."""

import os
import runpy
import signal
import socket
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from threading import Event
from typing import Any

from evalcore.errors import InvalidInput
from evalcore.paths import ROOT, database_path

# Streamlit passes the app no arguments.
DEMO = Event()


def run(host: str, port: int, *, demo: bool) -> None:
    _check_address(host, port)
    if demo:
        os.environ["EVALCORE_DB"] = str(database_path().with_name("evalcore-demo.duckdb"))
        DEMO.set()
    # Streamlit looks for its settings beside the launcher, which here is the `evalcore` script.
    config = dict(_flat(tomllib.loads((ROOT / ".streamlit/config.toml").read_text(encoding="utf-8"))))
    app = runpy.run_path(str(ROOT / "app.py"))["app"]
    # Uvicorn shuts down in good order and then raises the signal again. Either one is a success.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        app.run(config=config | {"server.address": host, "server.port": port})


def _check_address(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0].lower()
        raise InvalidInput(f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host.") from None


def _flat(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
