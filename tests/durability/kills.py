"""Kills a server again and again while evaluators submit, then compares what was acknowledged with what is stored.

python -m tests.durability.kills [KILLS]
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from threading import Event

import httpx

from evalcore import Project
from tests.serving import Server
from tests.support import add_dataset, evaluator_id, rows

EVALUATORS = 8


class Evaluator:
    """Behaves as the browser's outbox does: sends until acknowledged, and never after. Later rounds are corrections."""

    def __init__(self, project, campaign, name, link):
        self.id, self.link = evaluator_id(project, campaign, name), link
        self.assignments = [
            id_ for (id_,) in rows(project, "SELECT id FROM assignments WHERE evaluator_id = ?", self.id)
        ]
        self.questions = [question.name for question in project.protocol(campaign).settings.questions]
        self.acknowledged, self.resent = {}, 0

    def sign_in(self, server):
        self.client = server.client(self.link)
        self.route = f"/api/submit?{self.client.next.partition('?')[2]}&evaluator={self.id}"

    def send(self, number, assignment):
        id_, score = f"judgment-{self.id}-{number}", number % 101
        submission = {
            "id": id_,
            "assignment": assignment,
            "answers": [{"scores": dict.fromkeys(self.questions, score)}],
        }
        reply = self.client.post(self.route, json={"submissions": [submission]})
        if reply.is_success:
            assert reply.json()["acknowledgements"][0]["status"] == "saved", reply.text
            self.acknowledged[id_] = score
        return reply

    def work(self, stop):
        for number, assignment in zip(count(), cycle(self.assignments)):
            interrupted = False
            while True:
                try:
                    self.send(number, assignment).raise_for_status()
                    break
                except httpx.TransportError:
                    interrupted = True
                    if stop.wait(0.05):
                        return
            self.resent += interrupted
            if stop.is_set():
                return


def prepare(path, evaluators=EVALUATORS):
    with Project(path) as project:
        add_dataset(project, segments=50 * evaluators)
        project.create_campaign("round", ["news"], "da", evaluators)
        return [Evaluator(project, "round", *row) for row in project.links("round").itertuples(index=False)]


def compare(path, evaluators):
    acknowledged = {id_: score for evaluator in evaluators for id_, score in evaluator.acknowledged.items()}
    with Project(path) as project:
        stored = rows(project, "SELECT submission_id, (answer ->> '$.scores.*')[1]::DOUBLE FROM answers")
        ((counted_twice,),) = rows(project, "SELECT count(*) - count(DISTINCT assignment_id) FROM answers WHERE latest")
    scores = dict(stored)
    return {
        "acknowledged": len(acknowledged),
        "resent": sum(evaluator.resent for evaluator in evaluators),
        "lost": sum(scores.get(id_) != score for id_, score in acknowledged.items()),
        "duplicated": len(stored) - len(scores) + counted_twice,
    }


def run(folder, kills):
    path, rng, stop = Path(folder, "kills.duckdb"), Random(1), Event()
    evaluators = prepare(path)

    def wait_for_everyone():
        before = [len(evaluator.acknowledged) for evaluator in evaluators]
        while any(len(evaluator.acknowledged) == had for evaluator, had in zip(evaluators, before, strict=True)):
            for worker in workers:
                assert not worker.done(), worker.result()
            time.sleep(0.02)

    with Server(path) as server, ThreadPoolExecutor(len(evaluators)) as pool:
        for evaluator in evaluators:
            evaluator.sign_in(server)
        workers = [pool.submit(evaluator.work, stop) for evaluator in evaluators]
        try:
            for _ in range(kills):
                wait_for_everyone()
                time.sleep(rng.uniform(0, 1))
                server.kill()
                server.start()
            wait_for_everyone()
        finally:
            stop.set()
    return {"kills": kills} | compare(path, evaluators)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        outcome = run(scratch, int(sys.argv[1]) if sys.argv[1:] else 50)
    print(outcome)
    sys.exit(bool(outcome["lost"] or outcome["duplicated"]))
