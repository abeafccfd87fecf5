"""Writes what release 0.1 leaves in a browser that is offline. Run it with the Python of an install of e36d5e4."""

import json
import lzma
import tempfile
from pathlib import Path
from random import Random

from released import FOLDER, unpack

from evalcore import Project
from evalcore.store.records import load_campaign, load_items


def left_by(project, evaluator):
    """An answer and its correction, a correction of a stored answer, and a draft. All are simulated."""
    work, rng = project.next_tasks(evaluator), Random(evaluator)
    first, second = [task for task in work["tasks"] if task["content"]][:2]

    def answers(task):
        with project.store.read() as db:
            query = "SELECT campaign_id, item_ids FROM assignments WHERE id = ?"
            ((campaign, ids),) = db.rows(query, task["assignment"])
            protocol, items = load_campaign(db, campaign).protocol, load_items(db, ids)
        made = protocol.simulate([items[id_] for id_ in ids], [rng.random() for _ in ids], rng)
        return [answer.model_dump() for answer in made]

    entries = [{"task": first, "answers": answers(first)}]
    entries.append({"task": first | {"answers": entries[0]["answers"]}, "answers": answers(first)})
    entries += [{"task": task, "answers": answers(task)} for task in project.earlier_tasks(evaluator, 10**6)[:1]]
    records = {f"draft/{second['assignment']}": {"answers": answers(second), "seconds": 4}}
    for number, entry in enumerate(entries):
        id_ = f"{rng.getrandbits(112):028x}"
        records[f"outbox/{id_}"] = entry | {"seconds": 9, "id": id_, "madeAt": 1.79e12 + number}
    return {f"evalcore/{work['evaluator']['key']}/{key}": json.dumps(record) for key, record in records.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Project(unpack(Path(scratch, "evalcore.duckdb"))) as project:
        with project.store.read() as db:
            query = """SELECT e.id FROM evaluators e JOIN campaigns c ON c.id = e.campaign_id
                       WHERE e.name = 'You' OR (c.name, e.name) = ('Pool', 'Ben') ORDER BY e.id"""
            evaluators = db.column(query)
        storage = {evaluator: left_by(project, evaluator) for evaluator in evaluators}
    (FOLDER / "browser_1.json.xz").write_bytes(lzma.compress(json.dumps(storage).encode()))
