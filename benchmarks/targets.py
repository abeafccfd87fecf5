"""Every speed target in one table, beside a peer or the same work in Evalcore 0.1."""

import subprocess
import sys
import time

from benchmarks import changes, first_load, intervals, load, pages, rounds, versus
from benchmarks.rounds import CAMPAIGN
from benchmarks.timing import chromium, milliseconds, table
from evalcore import Project

_SHAPES = {shape.name: shape for shape in rounds.SHAPES}
_RELEASED = "Evalcore 0.1"  # commit e36d5e4, as measured on the machine that docs/performance.md describes
_ALONE = """
import sys, time
from evalcore import Project
with Project(sys.argv[1]) as project:
    project.datasets()
    start = time.perf_counter()
    project.{}
    print(time.perf_counter() - start, open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])"""


def _shown(value, unit):
    return f"{value:,.{0 if value >= 100 else 1 if value >= 1 else 2}f} {unit}"


def _verdict(met):
    return "Yes" if met else "**No**"


def _beside(work, unit, ours, peer, theirs, times):
    """A row whose target is to be so many times better. `theirs` is None where the peer was not run."""
    if theirs is None:
        return work, _shown(ours, unit), f"{peer}: not run", "", f"{times}x", ""
    found = f"{peer}: {_shown(theirs, unit)}", f"{theirs / ours:.1f}x"
    return work, _shown(ours, unit), *found, f"{times}x", _verdict(theirs / ours >= times)


def _under(work, unit, ours, peer, theirs, most):
    beside = f"{peer}: not run" if theirs is None else f"{peer}: {_shown(theirs, unit)}"
    return work, _shown(ours, unit), beside, "", f"At most {most} {unit}", _verdict(ours <= most)


def _pearmut(options, large, largest):
    with chromium() as browser:
        empty, full = (versus.compare(options, browser, judgments) for judgments in (0, large))

    def row(make, work, unit, case, figure, target):
        return make(work, unit, case[0][figure], "Pearmut", case[1].get(figure), target)

    yield row(_beside, "Next task painted, p50, empty round", "ms", empty, versus.PAINTED, 4)
    yield row(_beside, f"Next task painted, p50, at {large:,}", "ms", full, versus.PAINTED, 15)
    yield row(_beside, f"Ranking after a new judgment, at {large:,}", "ms", full, versus.RANKING, 8)
    yield row(_under, "The same on a small round (0.1 took 28 to 53 ms)", "ms", empty, versus.RANKING, 14)
    yield row(_under, "Memory with evaluators alone, empty round", "MB", empty, versus.MEMORY, 250)
    yield row(_beside, f"Memory with evaluators alone, at {large:,}", "MB", full, versus.MEMORY, 2)
    yield row(_under, "An evaluator's first load", "kB", empty, versus.FIRST_LOAD, 75)


def _slow_line(options, large, largest):
    seconds = max(row[2] for row in first_load.measure(options, [100]))
    yield _under(f"First task at {first_load.KILOBITS} kbit/s", "s", seconds, _RELEASED, 20, 3)


def _saving(options, large, largest):
    (*_, idle), *loaded = load.measure(options, min(1.5, options.minutes))[0]
    titles = ("Save under load", "The same with no metrics being computed")
    for title, (_, _, errors, _, p95), before in zip(titles, loaded, (3.4, None), strict=True):
        work = f"{title}, p95: {p95:.1f} ms against {idle:.1f} idle, with {errors} errors"
        yield _under(work, "times idle", p95 / idle, _RELEASED, before, 2)
    for (_, change, _, held, _), before in zip(changes.measure(options, largest), (700, 3000), strict=True):
        yield _under(f"Saving held up by a {change}, at {largest:,}", "ms", held, _RELEASED, before, 100)


def _intervals(options, large, largest):
    ours, theirs = intervals.against_scikits(5000, 14)
    yield _beside("Intervals, 14 cells at 5,000 segments", "ms", ours, "scikits.bootstrap", theirs, 40)


def _results(options, large, largest):
    with chromium() as browser:
        live, changed = pages.results(options, browser, largest)
    yield _beside(f"Results page after a new judgment, at {largest:,}", "ms", live, _RELEASED, 2600, 4)
    yield _beside("The same after a manager's change", "ms", changed, _RELEASED, 2600, 4)
    for work, shape, size, before in (
        (f"HTML report at {largest:,}", rounds.USUAL, largest, 21),
        (f"HTML report with sparse overlap, at {large:,}", _SHAPES["sparse overlap"], large, 38),
    ):
        with Project(rounds.built(options, shape, size)) as project:
            seconds = milliseconds(lambda: project.html_report(CAMPAIGN)) / 1000
        yield _beside(work, "s", seconds, _RELEASED, before, 4)


def _alone(database, call):
    """The seconds that a call takes in a process of its own, and that process's highest memory."""
    seconds, kibibytes = subprocess.check_output([sys.executable, "-c", _ALONE.format(call), database]).split()
    return float(seconds), int(kibibytes) * 1024 / 1e6


def _files(options, large, largest):
    def there_and_back(shape, size):
        file = str(options.scratch / f"{shape.name}.csv")
        exported = _alone(rounds.built(options, shape, size), f"export_to('{CAMPAIGN}', {file!r})")
        return exported, _alone(f"{file}.duckdb", f"import_judgments({file!r}, 'imported')")

    found = there_and_back(rounds.USUAL, largest)
    for work, (seconds, peak), before in zip(("Export", "Import"), found, ((19, 1590), (32, 1450)), strict=True):
        yield _beside(f"{work} of {largest:,} as CSV", "s", seconds, _RELEASED, before[0], 3)
        yield _under("Its memory", "MB", peak, _RELEASED, before[1], 600)
    seconds = there_and_back(_SHAPES["post-editing"], large)[1][0]
    yield _beside(f"Import of {large:,} post-edits", "s", seconds, _RELEASED, 35, 4)


_GROUPS = (_pearmut, _slow_line, _saving, _intervals, _results, _files)


def run(options):
    """The figures of 0.1 are for the default sizes. The smallest that leaves evaluators enough to do is 20,000."""
    rows, sizes = [], sorted(options.sizes)
    for group in _GROUPS:
        if options.only and group.__name__.strip("_") not in options.only:
            continue
        start = time.monotonic()
        for row in group(options, sizes[len(sizes) // 2], sizes[-1]):
            rows.append(row)
            print(*row, sep=" | ", file=sys.stderr, flush=True)
        print(f"({group.__name__.strip('_')} took {time.monotonic() - start:.0f} s)", file=sys.stderr)
    table("Against the targets", rows, ["Work", "Evalcore", "Beside", "Ratio", "Target", "Met"])
