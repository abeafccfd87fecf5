"""Saving while 200 evaluators work, five dashboards refresh and a metric is computed; and memory over that time."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import product
from math import ceil
from pathlib import Path

import psutil

from benchmarks import rounds
from benchmarks.timing import chromium, megabytes, milliseconds, p50_p95, table
from tests.serving import Server

_EVERY = 5  # seconds between one evaluator's submissions
_DASHBOARDS = ("progress", "results", "results", "results", "results")


def _save(rater):
    if len(rater.due) < 10:
        rater.fetch()
    return milliseconds(rater.save)


def _work(rater, start, end):
    """When each submission was due, and its milliseconds or None for a failure."""
    saves = []
    while start < end:
        time.sleep(max(0, start - time.monotonic()))
        try:
            saves.append((start, _save(rater)))
        except (OSError, KeyError, ValueError, RuntimeError):
            saves.append((start, None))
        start += _EVERY
    return saves


def _watch(browser, server, link):
    context = browser.new_context()
    context.new_page().goto(link)
    context.pages[0].wait_for_url("**/progress*")
    context.pages[0].close()
    for name in _DASHBOARDS:
        context.new_page().goto(f"{server.url}/{name}")
    for page in context.pages:
        page.locator(".js-plotly-plot, [data-testid=stMetric]").first.wait_for(timeout=120_000)
    # Real viewers' browsers run on their own machines, so these yield to the server.
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error, OSError):
            if "chrom" in process.name():
                _lower(process)


def _lower(process):
    for thread in process.threads():
        os.sched_setscheduler(thread.id, os.SCHED_IDLE, os.sched_param(0))
    if os.getsid(process.pid) != os.getsid(0):  # Linux shares the cores between sessions first
        Path(f"/proc/{process.pid}/autogroup").write_text("19")


def _compute(project, datasets, end):
    """Metrics are stored once computed, so each turn takes other references. Returns when it ended."""
    for name, model in product(datasets, range(8)):
        if time.monotonic() < end:
            project.metric_scores(name, ["bleu", "chrf", "ter"], reference_models=[f"model-{model}"])
    return time.monotonic()


def _row(name, saves):
    stored = [save for save in saves if save is not None]
    return name, len(saves), len(saves) - len(stored), *p50_p95(stored)


def measure(options, minutes):
    """A row for the idle server, one for the time of the metrics and one for the time after it; and memory samples."""
    with (
        Server(rounds.built(options, rounds.USUAL, 100_000)) as server,
        server.project() as project,
        chromium() as browser,
    ):
        datasets = [f"more-{number}" for number in range(ceil(min(minutes, 4) * 6))]
        for seed, name in enumerate(datasets, 1):
            project.import_frame(rounds.texts(500, 8, seed=seed), name, "de-en")
        raters = [rounds.Rater(server, project, link) for link in project.links(rounds.CAMPAIGN)["link"]]
        idle = []
        for rater in raters:
            idle.append(_save(rater))
            del rater.due[10 + len(idle) % 10 :]  # so that they do not all ask for more at the same moment
            time.sleep(0.05)
        _watch(browser, server, project.manager_link())
        start = time.monotonic()
        end = start + 60 * min(minutes, 16)  # by then the plan is nearly used up
        with ThreadPoolExecutor(len(raters) + 1) as pool:
            computing = pool.submit(_compute, project, datasets, start + (end - start) * 2 / 3)
            working = [pool.submit(_work, r, start + _EVERY * n / len(raters), end) for n, r in enumerate(raters)]
            memory = []
            while time.monotonic() < end:
                browser.contexts[0].pages[0].wait_for_timeout(5000)
                memory.append(megabytes(server.process))
            saves = [save for future in working for save in future.result()]
            computed = computing.result()
    if "Traceback" in (log := server.log.read_text()):
        raise RuntimeError(f"The server failed under load:\n{log[-6000:]}")
    rows = [
        _row("Idle", idle),
        _row("Loaded, while metrics are computed", [save for due, save in saves if due < computed]),
        _row("Loaded, once they are done", [save for due, save in saves if due >= computed]),
    ]
    return rows, memory


def run(options):
    rows, memory = measure(options, options.minutes)
    table(
        f"Save acknowledged, ms; p95 loaded is {rows[1][4] / rows[0][4]:.1f} times idle",
        rows,
        ["Server", "Saves", "Errors", "p50", "p95"],
    )
    fifths = [memory[part * len(memory) // 5 : (part + 1) * len(memory) // 5] for part in range(5)]
    table(
        f"Memory over {options.minutes:g} minutes of that load, MB",
        [(n + 1, p50_p95(part)[0], max(part)) for n, part in enumerate(fifths) if part],
        ["Fifth", "Median", "Highest"],
    )
