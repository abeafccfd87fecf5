"""What choosing adds to a fetch that leases work, at 100,000 judgments: `python -m benchmarks.adaptive_fetch`."""

import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks import rounds
from evalcore import Project
from evalcore.campaigns.session.submitting import submit
from evalcore.campaigns.session.work import next_tasks

JUDGMENTS, MODELS, SEGMENTS, EVALUATORS, FETCHES = 100_000, 10, 13_000, 20, 120
DESIGNS = {"pool": {"assignment": "pool"}, "adaptive": {"goal": "best", "budget": 110_000, "stop_when_settled": False}}


def deal(db):
    """The first segments, whole, as if they had been leased."""
    db.run(
        f"""INSERT INTO assignments BY NAME
            SELECT nextval('ids') AS id, campaign_id, task_id, [id] AS item_ids, 'open' AS state,
                   (SELECT list(id) FROM evaluators)[1 + segment_id % {EVALUATORS}] AS evaluator_id,
                   row_number() OVER (ORDER BY task_id) AS position
            FROM (FROM items WHERE unasked IS NULL ORDER BY task_id LIMIT {JUDGMENTS});
            UPDATE items SET chosen = true
            WHERE segment_id IN (SELECT segment_id FROM items JOIN assignments USING (task_id))"""
    )
    rounds._rate(db, JUDGMENTS, MODELS)


def fetches(project):
    """Milliseconds of CPU time. Each finds its evaluator without work, and is followed by their answers."""
    with project.store.read() as db:
        people = db.column("SELECT id FROM evaluators")
    for turn in range(FETCHES + 1):
        start = time.process_time()
        tasks = next_tasks(project.store, person := people[turn % len(people)])["tasks"]
        yield 1000 * (time.process_time() - start)
        answer = {"answers": [{"scores": {"da": 60}}]}
        sent = [answer | {"id": f"simulated-{task['assignment']}", "assignment": task["assignment"]} for task in tasks]
        if {one["status"] for one in submit(project.store, person, sent)} != {"saved"}:
            raise RuntimeError("The answers were not saved.")


def main():
    texts, timings = rounds.texts(SEGMENTS, MODELS), []
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        for name, settings in DESIGNS.items():
            project = stack.enter_context(Project(Path(scratch, f"{name}.duckdb")))
            project.import_frame(texts, "set", "de-en")
            design = rounds.design(rounds.Shape(name, overlap=1)) | settings
            project.create_campaign("round", ["set"], "da", EVALUATORS, design)
            project.store.write(deal)
            timings.append(fetches(project))
        # In turns, so that both meet the machine in the same state.
        found = np.array(list(zip(*timings, strict=True))).T
    for name, (first, *rest) in zip(DESIGNS, found, strict=True):
        later = f"median {np.median(rest):.1f}, mean {np.mean(rest):.1f}, most {max(rest):.0f}"
        print(f"{name}: {first:.0f} ms for the first fetch, and then {later}")


if __name__ == "__main__":
    main()
