"""How much an import takes. Each is well above what real evaluations bring."""

from evalcore.errors import InvalidInput

BYTES = 1_000_000_000  # of one file, and again once it is unpacked
FILES = 100_000  # in one folder or archive
ROWS = 5_000_000
COLUMNS = 500
CELLS = 60_000_000
TEXT = 100_000  # characters of one source, reference or output
NAME = 500
ANSWER_ROWS = 1000
NESTING = 20
XML_NESTING = 100
XML_ELEMENTS = 10_000_000
CONFIGURATION = 1_000_000  # bytes of a settings file that goes with an export


def check(found: int, most: int, what: str) -> None:
    if found > most:
        raise InvalidInput(f"The limit is {most:,} {what}, and this is over it. Split it into smaller parts.")
