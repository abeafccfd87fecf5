"""Failures that a user can act on. Their message is shown as it is, so it names the cause and the mend."""

from collections.abc import Iterable
from itertools import islice


class EvalcoreError(Exception):
    """The base of every expected failure."""


class InvalidInput(EvalcoreError):
    """A file, setting or answer cannot be used. Nothing was changed."""


class NotFound(EvalcoreError):
    """A name or id matches nothing."""


class NotAllowed(EvalcoreError):
    """The caller's role or link does not permit this."""


class StorageFailure(EvalcoreError):
    """The database could not be opened or written. Trying again may work."""


class Cancelled(EvalcoreError):
    """Long work was ended early, as its caller left or the server is stopping. It may be asked for again."""


def in_words(error: Exception) -> str:
    """A failure's message. The operating system's come with a number and no mend."""
    if not (isinstance(error, OSError) and error.filename):
        return str(error)
    mend = " Choose a place that is open to the user who runs Evalcore." * isinstance(error, PermissionError)
    return f"{error.filename} cannot be used: {str(error.strerror).lower()}.{mend}"


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names for a message, cut short when there are many."""
    shown = [str(name) for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "") or "none"
