"""A simulated team finishes an adaptive round through the routes that their browsers use."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

from evalcore import Project
from tests.adaptive.rounds import QUALITY, add_texts
from tests.serving import Server
from tests.support import rows


def evaluate(server, link, who, qualities, harshness):
    rng, client = Random(harshness), server.client(link)
    while True:
        reply = client.get("/api/work", params=who)
        assert not [word for word in (*QUALITY, "chosen") if word in reply.text]
        work = reply.json()
        if not work["tasks"]:
            return work["state"]
        sent = []
        for task in work["tasks"]:
            (quality,) = (quality for text, quality in qualities.items() if text in str(task))
            score = min(100, max(0, round(100 * quality - harshness + rng.gauss(0, 6))))
            answers = [{"scores": {"adequacy": score, "fluency": score}}]
            sent.append({"id": f"simulated-{task['assignment']}", "assignment": task["assignment"], "answers": answers})
        saved = client.post("/api/submit", params=who, json={"submissions": sent}).json()["acknowledgements"]
        assert {one["status"] for one in saved} == {"saved"}


def test_a_team_settles_the_best_model_for_a_fraction_of_the_work(tmp_path):
    with Project(tmp_path / "test.duckdb") as project:
        texts = add_texts(project, 200)
        project.create_campaign("c", ["news"], "da", ["Ana", "Bo", "Cy"], {"goal": "best", "budget": 400})
        links = project.links("c")["link"]
        people = rows(project, "SELECT campaign_id, id FROM evaluators ORDER BY id")
    asking = [{"campaign": campaign, "evaluator": evaluator} for campaign, evaluator in people]
    qualities = dict(zip(texts["output"], texts["model"].map(QUALITY), strict=True))
    with Server(tmp_path / "test.duckdb") as server, ThreadPoolExecutor(3) as team, server.project() as project:
        ends = team.map(evaluate, [server] * 3, links, asking, [qualities] * 3, (-10, 0, 15))
        assert list(ends) == ["finished"] * 3
        assert project.spending("c").attrs["verdict"] == "Settled: alpha is the best."
        done, total = project.progress("c")[["done", "total"]].sum()
        assert done == total < 400
