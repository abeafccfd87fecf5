"""How long a skip or a reassignment keeps the writer from saving answers, in a large simulated round."""

import shutil
import time
from contextlib import contextmanager
from math import ceil
from uuid import uuid4

import numpy as np

from benchmarks import rounds
from benchmarks.timing import milliseconds, table
from evalcore import Project

_TIMES = 5


def _round(project, judgments):
    """The usual shape with a reserve. The ledger alone is filled, as dealing reads no answers."""
    shape = rounds.USUAL
    segments = ceil(judgments / 0.7 / shape.overlap / shape.models)
    project.import_frame(rounds.texts(segments + 50, shape.models), "set", "de-en")
    design = rounds.design(shape) | {"segments": segments, "can_abandon": True}
    plan = project.create_campaign(rounds.CAMPAIGN, ["set"], shape.preset, shape.evaluators, design)
    done = "UPDATE assignments SET state = 'done', revisions = 1 WHERE position <= ?"
    project.store.write(lambda db: db.run(done, round(0.7 * plan.judgments / shape.evaluators)))


@contextmanager
def _watching(project):
    """Gathers each write transaction's length and the whole process's CPU time during it, commit included."""
    connection, held = project.store.connection, []
    transaction = connection.transaction

    @contextmanager
    def timed(campaign_ids):
        wall, cpu = time.perf_counter(), time.process_time()
        with transaction(campaign_ids) as db:
            yield db
        held.append((1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)))

    connection.transaction = timed
    yield held
    del connection.transaction


def _skip(project, number):
    with project.store.read() as db:
        who = db.value("SELECT id FROM evaluators WHERE name = ?", f"evaluator-{number + 100}")
    assignment = project.next_tasks(who)["tasks"][0]["assignment"]
    return lambda: project.submit(who, [{"id": f"skip-{assignment:08}", "assignment": assignment, "abandon": True}])


def _reassign(project, number):
    return lambda: project.reassign(rounds.CAMPAIGN, f"evaluator-{number + 1}")


def measure(options, size):
    path = options.folder / f"changes-{size}.duckdb"
    if not path.exists():
        with Project(draft := options.scratch / path.name.replace("changes", "draft")) as project:
            _round(project, size)
        shutil.move(draft, path)
    found = []
    with Project(shutil.copy(path, options.scratch / f"{uuid4()}.duckdb")) as project:
        for name, prepare in {"skip": _skip, "reassignment": _reassign}.items():
            trials = []
            for number in range(_TIMES):
                act = prepare(project, number)
                with _watching(project) as held:
                    trials.append((milliseconds(act), *max(held)))
            found.append((f"{size:,}", name, *np.median(trials, axis=0)))
    return found


def run(options):
    found = [row for size in options.sizes for row in measure(options, size)]
    columns = ["judgments", "change", "whole call", "longest hold on saving", "CPU during that hold"]
    table(f"Changes mid-round (ms, median of {_TIMES})", found, columns)
