"""The processes that run `worker`. Starting one takes longer than a small dataset, so each waits a moment for more."""

import json
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock, Timer

import pyarrow as pa

from evalcore.errors import EvalcoreError
from evalcore.metrics import worker

_WAITS_SECONDS = 2
_spare: dict[object, "Process"] = {}
_lock = Lock()


class Process:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", worker.__name__]
        self._running = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def count(self, scorer: str, outputs: pa.ChunkedArray) -> pa.Array:
        """Each output is JSON already, as writing it here would hold up the server's other threads."""
        ask, answer = self._running.stdin, self._running.stdout
        assert ask and answer
        try:
            ask.write(f"[{json.dumps(scorer)},[{','.join(outputs.to_pylist())}]]\n".encode())
            ask.flush()
            counts = pickle.load(answer)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            raise EvalcoreError(
                "The process that computes metrics stopped. Try again: its work so far is kept."
            ) from None
        return pa.FixedSizeListArray.from_arrays(counts.ravel(), counts.shape[1]).cast(pa.list_(pa.float64()))

    def end(self) -> None:
        with suppress(BrokenPipeError), self._running:
            self._running.kill()


@contextmanager
def borrowed() -> Iterator[Process]:
    """If the block is left early, the process is ended at once, and so is the work that it has in hand."""
    with _lock:
        process = _spare.popitem()[1] if _spare else Process()
    try:
        yield process
    except BaseException:
        process.end()
        raise
    waiting = Timer(_WAITS_SECONDS, _dismiss, [key := object()])
    waiting.daemon = True
    with _lock:
        _spare[key] = process
    waiting.start()


def _dismiss(key: object) -> None:
    with _lock:
        process = _spare.pop(key, None)
    if process:
        process.end()
