"""Clocks and tables."""

import shutil
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import sync_playwright


def milliseconds(work):
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def median_of(times, work):
    return np.median([milliseconds(work) for _ in range(times)])


def p50_p95(samples):
    return np.percentile(samples, [50, 95])


def peak_megabytes(process):
    """Since it started, as Linux records it."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def megabytes(process):
    return psutil.Process(process.pid).memory_info().rss / 1e6


def table(title, rows, columns=None):
    shown = pd.DataFrame(rows, columns=columns).to_markdown(index=False, floatfmt=",.1f", intfmt=",")
    print(f"\n## {title}\n\n{shown.replace('nan', '   ')}", flush=True)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))
