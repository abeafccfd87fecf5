"""The server's side of tests/frontend/two-devices.js: the real routes and database, and a meddling manager."""

import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from random import Random
from urllib.parse import parse_qsl, urlsplit

import playwright

from evalcore import Project
from evalcore.web.annotation.routes import respond
from tests.support import add_dataset, evaluator_id, rows

NODE = Path(playwright.__file__).with_name("driver") / "node"
SCRIPTS = Path(__file__).parents[1] / "frontend"


def run_script(name, server, **options):
    """Runs browser code in Node.js. Each command that it gives is a method of `server`."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([NODE, SCRIPTS / name, json.dumps(options)], encoding="utf-8", **pipes) as node:
        try:
            for line in node.stdout:
                command, *arguments = json.loads(line)
                print(json.dumps(getattr(server, command)(*arguments)), file=node.stdin, flush=True)
            assert node.wait() == 0, f"{options}: {node.stderr.read()}"
        finally:
            node.kill()


class Routes:
    """The screen's routes on `self.project`, for a browser that is signed in as whoever it names."""

    def request(self, url, body):
        address = urlsplit(url)
        name, query = address.path.removeprefix("api/"), dict(parse_qsl(address.query))
        reply = respond(self.project, int(query["evaluator"]), name, query, body.encode())
        assert reply.status_code in (200, 409), reply.body
        return reply.status_code, json.loads(reply.body)


class Server(Routes):
    def __init__(self, folder, seed, assignment):
        self.path, self.backup, self.rng = folder / "live.duckdb", folder / "backup.duckdb", Random(seed)
        self.project = Project(self.path)
        add_dataset(self.project, segments=60, models=["alpha"])
        self.project.create_campaign(
            "c", ["news"], "da", ["Ana", "Bo"], {"assignment": assignment, "judgments_per_item": 1}
        )
        self.ana, self.bo = (evaluator_id(self.project, "c", name) for name in ("Ana", "Bo"))
        self.spare = self.rng.sample(range(1, 61), 30)  # segments that the manager may exclude
        self.back_up()

    def manage(self):
        """Something that changes which text the next id stands for, or whether an answer counts."""
        state = self.rng.choice(["open"] * 18 + ["paused", "closed"])
        self.project.set_state("c", state)
        if state == "open" and self.rng.random() < 0.3:
            self.project.next_tasks(self.bo)
        elif self.spare:
            self.project.exclude("c", "Garbled", segment=f"s{self.spare.pop()}")

    def reopen(self):
        self.project.set_state("c", "open")

    def back_up(self):
        self.project.backup(self.backup, overwrite=True)

    def kill(self):
        """What was on its way is lost, as is everything in memory. kills.py shows that commits survive."""
        self.project.close()
        self.project = Project(self.path)

    def restore(self):
        """By copying the file, which rewinds every id."""
        self.project.close()
        for file in self.path.parent.glob(f"{self.path.name}*"):
            if file.is_file():
                file.unlink()
        shutil.copy(self.backup, self.path)
        self.project = Project(self.path)
        self.manage()
        return True

    def answers(self):
        query = """SELECT t.output, a.answer, a.latest FROM answers a JOIN item_texts t USING (item_id)
                   WHERE a.evaluator_id = ?"""
        return [(text, json.loads(answer), latest) for text, answer, latest in rows(self.project, query, self.ana)]

    def finish(self, tally):
        self.tally = Counter(tally)


def run(folder, seed, steps):
    """Raises if an answer is lost, overwritten or misfiled. Returns how often each kind of event happened."""
    pooled = seed % 2 == 0
    server = Server(folder, seed, "pool" if pooled else "fixed")
    try:
        run_script("two-devices.js", server, seed=seed, steps=steps, evaluator=server.ana, pooled=pooled)
    finally:
        server.project.close()
    return server.tally
