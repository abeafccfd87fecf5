"""How much one call through the JSON API may carry. The rates are in `web/remote.py`."""

from evalcore.errors import InvalidInput

JSON_BYTES = 16_000_000  # of the arguments, without the files and tables that follow them
UPLOAD_BYTES = 1_000_000_000  # of a whole request, for an operation that takes files or tables
FILES = 20_000
NESTING = 40


class TooLarge(InvalidInput):
    """A call is over a limit of size."""


def check_size(size: int, most: int) -> None:
    if size > most:
        raise TooLarge(f"This call may send at most {most // 10**6:,} MB to the server. Split it into smaller parts.")


def check_files(count: int) -> None:
    if count > FILES:
        raise TooLarge(f"One call may send at most {FILES:,} files to the server. Name a smaller folder.")
