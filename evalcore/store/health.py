"""Whether answers can be saved, for the server's log and for whatever monitors it."""

import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evalcore.errors import StorageFailure
from evalcore.store.failures import Busy

_SECONDS_BETWEEN_REPORTS = 60
_FULL_BELOW_BYTES = 2**20

_logger = logging.getLogger(__name__)


class Health:
    def __init__(self, database: Path) -> None:
        self._database = database
        self._failures, self._report_due = 0, 0.0
        # Only a server reports to its log. Any other caller is shown the error itself.
        self.logged = False

    @property
    def failing(self) -> bool:
        return self._failures > 0

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Around each write. Every browser keeps retrying a failed save, so failures are reported once a minute."""
        try:
            yield
        except Busy:
            raise
        except StorageFailure as error:
            self._failures += 1
            if self.logged and time.monotonic() >= self._report_due:
                self._report_due = time.monotonic() + _SECONDS_BETWEEN_REPORTS
                _logger.error("Saving fails. Evaluators' browsers keep their answers and will retry. %s", error)
            raise
        if self.failing and self.logged:
            _logger.warning("Saving works again, after %d failed attempts.", self._failures)
        self._failures, self._report_due = 0, 0.0

    def problem(self) -> str | None:
        """Why answers cannot be saved, if they cannot. Anyone may ask, so it names no file."""
        if self._database.exists() and shutil.disk_usage(self._database.parent).free < _FULL_BELOW_BYTES:
            return "The server's disk is full, so answers cannot be saved."
        return "The last write to the database failed. The server's log says why." if self.failing else None
