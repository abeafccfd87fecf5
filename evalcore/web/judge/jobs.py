"""Runs that were started on the page. Each has a thread of its own, as it can take hours and a page is soon left."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event, Lock, Thread

from evalcore.errors import Cancelled, EvalcoreError
from evalcore.store.operation import Progress


@dataclass
class Job:
    share: float = 0
    doing: str = "Starting"
    outcome: str | None = None  # once it has ended
    has_failed: bool = False
    stop: Event = field(default_factory=Event)

    def report(self, share: float, doing: str) -> None:
        if self.stop.is_set():
            raise Cancelled("The run was stopped. Its replies are kept, and starting it again carries on from there.")
        self.share, self.doing = share, doing

    def run(self, work: Callable[[Progress], object]) -> None:
        try:
            self.outcome = str(work(self.report))
        except EvalcoreError as error:
            self.has_failed, self.outcome = not isinstance(error, Cancelled), str(error)
        except Exception:
            logging.getLogger(__name__).exception("A judge's run failed")
            self.has_failed, self.outcome = True, "The run failed. The server's log says why."


latest: dict[str, Job] = {}  # by campaign
_starting = Lock()


def start(campaign: str, work: Callable[[Progress], object]) -> None:
    """Unless the campaign has a run already, as after a second click."""
    with _starting:
        if campaign not in latest or latest[campaign].outcome is not None:
            job = latest[campaign] = Job()
            Thread(target=job.run, args=(work,), daemon=True).start()
