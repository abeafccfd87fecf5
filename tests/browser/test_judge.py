"""A judge's run and audit on the page."""

import time
from random import Random

from playwright.sync_api import expect

from evalcore import Project
from tests.browser import managing
from tests.judges.endpoint import Endpoint
from tests.serving import Server
from tests.support import finish, table

QUALITY = {"alpha": 0.8, "beta": 0.6, "gamma": 0.4}


def test_a_judge_is_priced_stopped_resumed_and_audited(tmp_path, visit, monkeypatch):
    texts = table(segments=30, models=QUALITY, documents=30)
    authors = dict(zip(texts["output"], texts["model"], strict=True))
    with Project(tmp_path / "judge.duckdb") as project:
        project.import_frame(texts, "news", "de-en")
        project.create_campaign("March", ["news"], "da", ["Ana", "Bo"])
        finish(project, "March", QUALITY)
        link, token = project.manager_link(), project.create_token("pipeline", "manager")
    pause = 0.5

    def answer(texts):
        time.sleep(pause)
        rng, model = Random(texts["output"]), authors[texts["output"]]
        score = min(100, round(rng.gauss(100 * QUALITY[model] + 15 * (model == "beta"), 8)))
        return "I would rather not." if rng.random() < 0.03 else {"adequacy": score, "fluency": score}

    with Endpoint(answer) as endpoint, Server(project.path, env={"OPENAI_API_KEY": "sk-the-servers-own"}) as server:
        page = visit(server.local(link), "judge")
        managing.go(page, "Model judge")
        typed = {"Endpoint": endpoint.url, "Model": "mock-judge"}
        for label, value in (typed | {f"Price of a million {kind} tokens": 3 for kind in ("input", "output")}).items():
            managing.type_in(page, label, value)
        expect(page.get_by_text("At your prices that costs about")).to_be_visible()
        assert endpoint.received == []
        page.get_by_role("button", name="Start: send 90 requests").click()
        expect(page.get_by_text("of 90 requests are answered")).to_be_visible()
        page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
        expect(page.get_by_text("The run was stopped")).to_be_visible()
        pause = 0
        managing.press(page, f"Start: send {90 - len(endpoint.received)} requests")
        expect(page.get_by_role("heading", name="Replies that could not be used")).to_be_visible()
        assert len(endpoint.received) == 90
        assert "sk-the-servers-own" not in f"{endpoint.received} {page.content()} {server.log.read_text()}"
        managing.tab(page, "Can it be trusted?")
        expect(page.get_by_text("it overrates beta")).to_be_visible()
        expect(managing.grid_row(page, "de-en")).to_be_visible()

        monkeypatch.setenv("OPENAI_API_KEY", "sk-the-callers-own")
        with Project(server.url, token=token) as remote:
            assert remote.judge("March", endpoint.url, "another", 1).input_tokens == 100
        assert endpoint.received[-1]["headers"]["authorization"] == "Bearer sk-the-callers-own"
