"""A job that a server does again and again."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread


@contextmanager
def repeating(job: Callable[[], None], seconds: float, name: str, *, at_once: bool = False) -> Iterator[None]:
    """For as long as the block lasts. With `at_once`, also before it begins. A failure is only logged."""
    stop = Event()

    def attempt() -> None:
        try:
            job()
        except Exception as error:
            logging.getLogger(__name__).error("%s failed, and will be tried again: %s", name, error)

    def repeat() -> None:
        while not stop.wait(seconds):
            attempt()

    if at_once:
        attempt()
    thread = Thread(target=repeat, name=name, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
