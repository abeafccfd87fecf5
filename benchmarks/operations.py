"""Every operation that a person waits for, through the API and the command line, by size and by shape."""

import subprocess
from functools import partial
from uuid import uuid4

from benchmarks import rounds
from benchmarks.rounds import CAMPAIGN
from benchmarks.timing import median_of, megabytes, milliseconds, peak_megabytes, table
from tests.serving import EVALCORE, Server

_QUERY = "SELECT model, count(*) FROM judgments GROUP BY ALL"


def _reads(project, scratch):
    """What the pages ask for."""
    by_campaign = ("ranking", "head_to_head", "stopping", "robustness", "findings", "judgments", "progress",
                   "timesheet", "evaluator_quality", "agreement", "disagreements")  # fmt: skip
    return {
        "report by model": lambda: project.report(CAMPAIGN),
        "report by model, dataset": lambda: project.report(CAMPAIGN, ["model", "dataset"]),
        "report by evaluator": lambda: project.report(CAMPAIGN, "evaluator"),
        **{name.replace("_", " "): partial(getattr(project, name), CAMPAIGN) for name in by_campaign},
        "judgments, searched": lambda: project.judgments(CAMPAIGN, search="eta"),
        "levels": project.levels,
        "sql": lambda: project.sql(_QUERY),
        "html report": lambda: project.html_report(CAMPAIGN),
        "export": lambda: (scratch / "judgments.csv").write_bytes(project.export(CAMPAIGN).data),
        "snapshot": lambda: project.snapshot(scratch / f"{uuid4()}.duckdb"),
        "backup": lambda: project.backup(scratch / f"{uuid4()}.duckdb"),
    }


def _writes(project, scratch, shape):
    datasets = project.campaign_datasets(CAMPAIGN)
    return {
        "plan and launch": lambda: project.create_campaign(
            "again", datasets, shape.preset, shape.evaluators, rounds.design(shape)
        ),
        "reassign": lambda: project.reassign(CAMPAIGN, "evaluator-3"),
        "import judgments": lambda: project.import_judgments(scratch / "judgments.csv", "imported"),
    }


def _commands(path):
    commands = ["--help", "campaign links round", "campaign progress round", "report round --by model"]
    run = lambda words: subprocess.run([EVALCORE, "--db", path, *words.split()], check=True, capture_output=True)  # noqa: E731
    return {f"`evalcore {words}`": partial(run, words) for words in commands}


def _measure(options, shape, judgments):
    path = rounds.built(options, shape, judgments)
    times = {name: median_of(3, command) for name, command in _commands(path).items()} if shape == rounds.USUAL else {}
    server = Server(path)
    times["start the server"] = milliseconds(server.start)
    try:
        with server.project() as project:
            rater = rounds.Rater(server, project, project.links(CAMPAIGN)["link"][0])
            times["next tasks"] = median_of(9, rater.fetch)
            if shape.preset == "da":
                times["save"] = median_of(min(15, len(rater.due)), rater.save)
            for name, read in _reads(project, options.scratch).items():
                project.set_state(CAMPAIGN, "open")  # any commit, so that no cached result is timed
                times[name] = milliseconds(read)
            times["memory after all that, MB"] = megabytes(server.process)
            times |= {name: milliseconds(write) for name, write in _writes(project, options.scratch, shape).items()}
            times["memory after importing, MB"] = megabytes(server.process)
            times["highest memory, MB"] = peak_megabytes(server.process)
    finally:
        server.kill()
    return times


def _show(title, results):
    names = dict.fromkeys(name for times in results.values() for name in times)
    cell = lambda times, name: f"{times[name]:,.0f}" if name in times else ""  # noqa: E731
    table(
        title, [(name, *(cell(times, name) for times in results.values())) for name in names], ["Operation", *results]
    )


def run(options):
    _show("By judgments stored, ms", {f"{size:,}": _measure(options, rounds.USUAL, size) for size in options.sizes})
    size = sorted(options.sizes)[len(options.sizes) // 2]
    _show(
        f"By shape, at {size:,} judgments, ms", {shape.name: _measure(options, shape, size) for shape in rounds.SHAPES}
    )
