"""The part of a page that keeps itself up to date."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

import streamlit as st

from evalcore.store.cache import sharing
from evalcore.store.precedence import unhurried
from evalcore.web import url

REFRESH_SECONDS = 2
_turn = Lock()


def live(draw: Callable[[], None], every: float = REFRESH_SECONDS) -> None:
    """Draw part of a page, and again every few seconds. It shows a judgment within two such periods."""
    restore_choices = url.record_choices()

    def refresh() -> None:
        # A refresh that the browser sent before it learnt of a choice brings the old URL, which would undo that choice.
        restore_choices()
        with _in_turn(), sharing(REFRESH_SECONDS), unhurried():
            draw()

    st.fragment(refresh, run_every=every)()


@contextmanager
def _in_turn() -> Iterator[None]:
    """Pages that are drawn at once finish no sooner, and a save waits behind each. A slow one is not waited for."""
    has_turn = _turn.acquire(timeout=1)
    try:
        yield
    finally:
        if has_turn:
            _turn.release()
