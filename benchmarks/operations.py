"""Every operation that a person waits for, through the API and the command line, by size and by shape."""

import subprocess
import sys
from contextlib import suppress
from functools import partial
from random import Random
from uuid import uuid4

from benchmarks import rounds
from benchmarks.rounds import CAMPAIGN
from benchmarks.timing import median_of, megabytes, milliseconds, peak_megabytes, table
from evalcore.errors import InvalidInput, NotFound
from evalcore.formats.source import Upload
from tests.serving import EVALCORE, Server

_QUERY = "SELECT model, count(*) FROM judgments GROUP BY ALL"
_PAIR = ("model-1", "model-0")
_COMMANDS = (
    "--help", "campaign links round", "campaign progress round", "overview", "people list", "report round --by model",
    "ranking round", "scorecard round", "gate round --candidate model-1 --baseline model-0",
    "changed round --candidate model-1 --baseline model-0", "trend", "replay round --budget 1000",
    "correlate round --metric chrf",
)  # fmt: skip


def _reads(project, scratch, url):
    """What the pages ask for."""
    by_campaign = (
        "ranking", "head_to_head", "stopping", "robustness", "crosstab", "findings", "scorecard", "scorecard_file",
        "judgments", "progress", "overview", "timesheet", "headcount", "evaluator_quality", "agreement",
        "disagreements", "adjudication_queue", "summary", "metric_correlations", "side_by_side",
    )  # fmt: skip
    by_pair = ("drivers", "gate", "changed_segments", "changed_errors")
    return {
        "report by model": lambda: project.report(CAMPAIGN),
        "report by model, dataset": lambda: project.report(CAMPAIGN, ["model", "dataset"]),
        "report by model, error type": lambda: project.report(CAMPAIGN, ["model", "error_type"]),
        "report by evaluator": lambda: project.report(CAMPAIGN, "evaluator"),
        "first metrics": lambda: project.metric_table(project.campaign_datasets(CAMPAIGN)),
        **{name.replace("_", " "): partial(getattr(project, name), CAMPAIGN) for name in by_campaign},
        **{name.replace("_", " "): partial(getattr(project, name), CAMPAIGN, *_PAIR) for name in by_pair},
        "gate by dataset": lambda: project.gate(CAMPAIGN, *_PAIR, by="dataset"),
        "judgments, searched": lambda: project.judgments(CAMPAIGN, search="eta"),
        "replay": lambda: project.replay_summary(CAMPAIGN, 1000),
        "cost of a model judge": lambda: project.judge_cost(CAMPAIGN, url, "judge"),
        "preview of a reassignment": lambda: project.preview_change(CAMPAIGN, "reassign", {"evaluator": "evaluator-3"}),
        "trend": project.trend,
        "levels": project.levels,
        "people": project.people,
        "sql": lambda: project.sql(_QUERY),
        "html report": lambda: project.html_report(CAMPAIGN),
        "export": lambda: (scratch / "judgments.csv").write_bytes(project.export(CAMPAIGN).data),
        "snapshot": lambda: project.snapshot(scratch / f"{uuid4()}.duckdb"),
        "backup": lambda: project.backup(scratch / f"{uuid4()}.duckdb"),
    }


def _writes(project, scratch, shape):
    """A release as it unfolds, so the order matters."""
    datasets, rng = project.campaign_datasets(CAMPAIGN), Random(0)
    outputs = {name: project.dataset_rows(name)[["segment", "model"]] for name in datasets}

    def add_scores():
        for name, rows in outputs.items():
            scores = rows.assign(score=[rng.random() for _ in rows.index])
            project.import_scores(Upload("scores.csv", scores.to_csv(index=False).encode()), name, metric="simulated")

    def launch(name, **settings):
        return project.create_campaign(name, datasets, shape.preset, shape.evaluators, rounds.design(shape) | settings)

    def first_tasks(name):
        _, identity = project.sign_in(project.links(name)["link"][0].partition("#")[2])  # to their newest round
        return project.next_tasks(identity.evaluator_id)

    return {
        "import a metric's scores": add_scores,
        "ranking with that metric": lambda: project.ranking(CAMPAIGN),
        "import a candidate": partial(rounds.add_version, project, "candidate", "model-0", 0),
        "next round": lambda: project.create_next_round("next", CAMPAIGN, ["candidate"], "model-0"),
        "first tasks of the next round": partial(first_tasks, "next"),
        "gate of the next round": lambda: project.gate("next"),
        "trend over both": project.trend,
        "plan and launch": partial(launch, "again"),
        "launch an adaptive round": partial(launch, "adaptive", goal="best", judgments_per_item=1),
        "first tasks of the adaptive round": partial(first_tasks, "adaptive"),
        "overview of all": project.overview,
        "reassign": lambda: project.reassign(CAMPAIGN, "evaluator-3"),
        "exclude": lambda: project.exclude(CAMPAIGN, "Timed", evaluator="evaluator-4"),
        "erase": lambda: project.erase_evaluator(CAMPAIGN, "evaluator-2"),
        "import judgments": lambda: project.import_judgments(scratch / "judgments.csv", "imported"),
    }


def _command(path, words):
    done = subprocess.run([EVALCORE, "--db", path, *words.split()], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 3, 4):  # the gate's verdicts
        raise (InvalidInput if done.stderr.startswith("Error:") else RuntimeError)(done.stderr)


def _measure(options, shape, judgments):
    path, times = rounds.built(options, shape, judgments), {}

    def time(name, work):
        with suppress(InvalidInput, NotFound):  # such as a scorecard of ratings, which leaves its cell empty
            times[name] = milliseconds(work)
            print(f"{shape.name}, {judgments:,}: {name}: {times[name]:,.0f} ms", file=sys.stderr, flush=True)

    for words in _COMMANDS:
        time(f"`evalcore {words}`", partial(_command, path, words))
    server = Server(rounds.built(options, shape, judgments))  # a copy in which no metric has been computed
    time("start the server", server.start)
    try:
        with server.project() as project:
            rater = rounds.Rater(server, project, project.links(CAMPAIGN)["link"][0])
            times["next tasks"] = median_of(9, rater.fetch)
            if shape.preset == "da" and rater.due:
                times["save"] = median_of(min(15, len(rater.due)), rater.save)
            for name, read in _reads(project, options.scratch, server.url).items():
                project.set_state(CAMPAIGN, "open")  # a manager's change, so that no kept result is timed
                time(name, read)
            times["memory after all that, MB"] = megabytes(server.process)
            for name, write in _writes(project, options.scratch, shape).items():
                time(name, write)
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
    _show("Milliseconds", {title: _measure(options, shape, size) for title, shape, size in rounds.chosen(options)})
