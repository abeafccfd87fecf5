"""Work on very many rows at once."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa


@contextmanager
def in_bulk() -> Iterator[None]:
    """Millions of rows hold no cycles, and each search for some would stop every thread for longer than the last."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def release_memory() -> None:
    """Arrow's allocator and the system's each keep what was freed for themselves, where no other can use it."""
    for pool in (pa.default_memory_pool(), pa.system_memory_pool()):
        pool.release_unused()
