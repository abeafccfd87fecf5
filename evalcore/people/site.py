"""The public address, with which every link starts."""

import os
import re

from evalcore.errors import InvalidInput
from evalcore.store.database import Store
from evalcore.store.session import Session

_ADDRESS = re.compile(r"(https?)://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d{1,5})?((?:/[\w.~-]+)*)/*", re.I | re.A)


def configured_url() -> str | None:
    """`EVALCORE_URL`, written as a browser would write it."""
    given = os.environ.get("EVALCORE_URL", "").strip()
    if not given:
        return None
    if not (parts := _ADDRESS.fullmatch(given)):
        raise InvalidInput(f"'{given}' cannot be the public URL. Write it like https://example.org/evalcore.")
    scheme, host, port, path = parts.groups("")
    usual = (scheme.lower(), port) in (("http", ":80"), ("https", ":443"))
    return f"{scheme}://{host}{'' if usual else port}".lower() + path


def public_url(db: Session) -> str:
    return configured_url() or db.value("SELECT url FROM site") or "http://127.0.0.1:8501"


def set_public_url(store: Store, url: str) -> None:
    def replace(db: Session) -> None:
        db.run("DELETE FROM site")
        db.run("INSERT INTO site VALUES (?)", url)

    store.write(replace)
