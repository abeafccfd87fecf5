"""Keeps a half-filled New campaign page through a reload, which starts a new Streamlit session."""

from collections import OrderedDict
from copy import deepcopy
from hashlib import sha256
from threading import Lock
from typing import Any

import streamlit as st

from evalcore.web.auth import STAFF_COOKIE

# How the keys of the page's state begin.
_KEPT = ("drafts", "datasets", "models", "method", "preset", "Evaluators", "known-", "two-", "function-words-", "name-")
_MOST_BROWSERS = 200

_by_browser: OrderedDict[bytes, dict[str, Any]] = OrderedDict()
_lock = Lock()


def restore() -> None:
    """Call it before the page draws a widget."""
    if "drafts" not in st.session_state:
        with _lock:
            st.session_state.update({"drafts": {}} | deepcopy(_by_browser.get(_browser(), {})))
    keep()


def keep() -> None:
    state = {key: st.session_state[key] for key in map(str, st.session_state) if key.startswith(_KEPT)}
    if browser := _browser():
        with _lock:
            _by_browser[browser] = deepcopy(state)
            _by_browser.move_to_end(browser)
            if len(_by_browser) > _MOST_BROWSERS:
                _by_browser.popitem(last=False)


def forget() -> None:
    """After a launch. The data, the method and the people stay chosen for as long as the tab is open."""
    st.session_state["drafts"] = {}
    for key in [key for key in st.session_state if str(key).startswith(("name-", "models"))]:
        del st.session_state[key]
    with _lock:
        _by_browser.pop(_browser(), None)


def _browser() -> bytes:
    cookie = st.context.cookies.get(STAFF_COOKIE)
    return sha256(cookie.encode()).digest() if isinstance(cookie, str) else b""
