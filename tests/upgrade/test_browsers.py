"""Answers and drafts that release 0.1 left in a browser, sent by today's browser code to today's server."""

import json
import lzma

from evalcore import Project
from tests.durability.devices import Routes, run_script
from tests.support import rows
from tests.upgrade.released import FOLDER, unpack

STORAGE = json.loads(lzma.decompress((FOLDER / "browser_1.json.xz").read_bytes()))


class Upgraded(Routes):
    def __init__(self, project):
        self.project, self.seen = project, {}

    def storage(self):
        return STORAGE

    def finish(self, evaluator, seen):
        self.seen[evaluator] = seen


def test_answers_corrections_and_drafts_of_every_protocol_arrive(tmp_path):
    with Project(unpack(tmp_path / "old.duckdb")) as project:
        server = Upgraded(project)
        run_script("after-upgrade.js", server)
        assert server.seen.keys() == STORAGE.keys()
        for evaluator, items in STORAGE.items():
            (draft,) = [json.loads(record) for key, record in items.items() if "/draft/" in key]
            assert server.seen[evaluator] == {"state": "saved", "notices": [], "on_screen": draft["answers"]}
            assert project.next_tasks(int(evaluator))["tasks"][0]["draft"]["answers"] == draft["answers"]

            sent = [json.loads(record) for key, record in items.items() if "/outbox/" in key]
            last = {entry["task"]["assignment"]: entry["id"] for entry in sorted(sent, key=lambda one: one["madeAt"])}
            query = "SELECT DISTINCT assignment_id, submission_id FROM answers WHERE latest AND assignment_id IN ?"
            assert dict(rows(project, query, list(last))) == last
