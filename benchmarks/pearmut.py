"""Pearmut on loopback, holding the same tasks and the same judgments as an Evalcore database."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import httpx

from tests.serving import free_port
from tests.support import rows

_TASKS = """SELECT w.evaluator, w.position - 1, w.segment, o.source, w.model, o.output, r.score
            FROM workload w JOIN outputs o USING (dataset, segment, model)
            LEFT JOIN ratings r USING (dataset, segment, model, evaluator) ORDER BY 1, 2"""
CAMPAIGN = {"campaign_id": "round", "token": "local"}


def _response(item, score):
    ((model, _),) = item["tgt"].items()
    actions = [{"time": 0, "action": "load"}, {"time": 20, "action": "submit"}]
    return {"annotation": [{model: {"score": score, "error_spans": []}}], "actions": actions, "item": [item]}


class Pearmut:
    def __init__(self, python, scratch, project):
        self.python, self.root = python, Path(tempfile.mkdtemp(dir=scratch))
        self.url = f"http://127.0.0.1:{free_port()}"
        self.client = httpx.Client(base_url=self.url, trust_env=False, timeout=120)
        self.env = os.environ | {"PEARMUT_ROOT": str(self.root)}
        tasks, log = {}, []
        for user, position, segment, source, model, output, score in rows(project, _TASKS):
            item = {"item_id": segment, "src": source, "tgt": {model: output}}
            tasks.setdefault(user, []).append([item])
            if score is not None:
                log.append(_response(item, score) | {"user_id": user, "item_i": position})
        info = {"assignment": "task-based", "protocol": "DA", "users": list(tasks)}
        (self.root / "round.json").write_text(json.dumps(CAMPAIGN | {"info": info, "data": list(tasks.values())}))
        add = [Path(python).with_name("pearmut"), "add", "round.json"]
        subprocess.run(add, cwd=self.root, env=self.env, check=True, capture_output=True)
        # What its own route would have written for each of these judgments.
        (self.root / "data/annotations/round.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in log))
        progress = json.loads((self.root / "data/progress/round.json").read_text())
        for entry in log:
            progress[entry["user_id"]]["progress"][entry["item_i"]] = "completed"
        (self.root / "data/progress/round.json").write_text(json.dumps(progress))

    def __enter__(self):
        # Its own launcher would listen on every interface.
        serve = ["-m", "uvicorn", "pearmut.app:app", "--host", "127.0.0.1", "--port", self.url.rpartition(":")[2]]
        self.process = subprocess.Popen([self.python, *serve, "--log-level", "error"], cwd=self.root, env=self.env)
        for _ in range(600):
            try:
                self.client.get("/")
                return self
            except httpx.TransportError:
                time.sleep(0.1)
        self.process.kill()
        raise RuntimeError("Pearmut did not start.")

    def __exit__(self, *failure):
        self.process.kill()
        self.process.wait()

    def link(self, user):
        return f"{self.url}/annotate?campaign_id=round&user_id={user}"

    def fetch(self):
        self.due = self.client.post("/get-next-item", json=CAMPAIGN | {"user_id": "evaluator-2"}).json()

    def save(self):
        answer = {"item_i": self.due["info"]["item_i"], "payload": _response(self.due["payload"][0], 60)}
        self.client.post("/log-response", json=CAMPAIGN | {"user_id": "evaluator-2"} | answer).raise_for_status()

    def ranking(self):
        return self.client.post("/dashboard-results", json=CAMPAIGN).raise_for_status().json()
