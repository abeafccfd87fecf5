"""The screen's routes, without a browser."""

from contextlib import closing

import httpx
import pytest

from evalcore.web.annotation import assets, interface_strings
from evalcore.web.annotation.routes import MOST_SUBMISSIONS


@pytest.fixture
def ana(start, server):
    """A client signed in as Ana, in a round that Ben is in too."""
    round_ = start("da", 2, evaluators=("Ana", "Ben"))
    with httpx.Client(base_url=server.url, trust_env=False) as client:
        client.post("/api/signin", json={"token": round_.links["Ana"].partition("#")[2]})
        identity = round_.project.identify(next(iter(client.cookies.values())))
        client.params = {"campaign": identity.campaign_id, "evaluator": identity.evaluator_id}
        yield client


def test_work_is_never_cached_and_is_only_for_its_owner(ana):
    reply = ana.get("/api/work")
    assert (reply.headers["cache-control"], len(reply.json()["tasks"])) == ("no-store", 2)
    assert len(ana.get("/api/work", params={"after": 1}).json()["tasks"]) == 1
    calls = [("GET", "/api/work"), ("GET", "/api/earlier"), ("POST", "/api/submit"), ("POST", "/api/draft")]
    ben = {"evaluator": int(ana.params["evaluator"]) + 1}
    assert [ana.request(*call, params=ben).status_code for call in calls] == [403] * 4
    ana.cookies.clear()
    assert all("signed out" in ana.request(*call).json()["error"] for call in calls)


def test_bad_requests_get_a_json_reason_and_change_nothing(ana):
    replies = [
        ana.post("/api/submit", content=b"\xff not JSON"),
        ana.post("/api/submit", content=b"[" * 100_000),
        ana.post("/api/submit", json={"submissions": [1]}),
        ana.post("/api/submit", json={"submissions": [{}] * (MOST_SUBMISSIONS + 1)}),
        ana.get("/api/earlier", params={"before": "soon"}),
        ana.get("/api/work", params={"after": 10**30}),
        ana.post("/api/draft", json={"assignment": 1, "shown": {}, "draft": {"version": {"tab": "new"}}}),
        ana.get("/api/work", params={"last": "never-acknowledged"}),
        ana.post("/api/submit", json={"submissions": [{"note": "x" * 5_000_000}]}),
        ana.post("/api/draft", json={"draft": "x" * 2_000_000}),
    ]
    assert [reply.status_code for reply in replies] == [400] * 7 + [409, 413, 413]
    assert all(reply.json()["error"] for reply in replies[:-2])
    assert ana.get("/api/work").json()["done"] == 0


def test_the_page_is_plain_for_evaluators_and_translated_for_someone_signed_out(start, server):
    round_ = start("da", 1, title="<b>Title</b>", wording={"You are not signed in": "Non connecté <i>"})
    with closing(server.client(round_.links["Ana"])) as ana, server.client() as stranger:
        page = ana.get("/annotate", follow_redirects=True)
        assert str(page.url).endswith(ana.next)
        assert "&lt;b&gt;Title" in page.text
        assert "static/js" not in page.text
        refused = stranger.get(ana.next)
        assert (refused.status_code, "Title" in refused.text) == (403, False)
        assert "Non connecté &lt;i&gt;" in refused.text
        assert {stranger.get("/annotate", params={"campaign": odd}).status_code for odd in ("", "x", "9" * 99)} == {403}
    with closing(server.client(server.local(round_.project.preview_link(round_.name)))) as manager:
        assert manager.get(manager.next).headers["location"].startswith("try?campaign=")


def test_the_code_is_kept_for_good_only_under_its_own_address(server):
    with server.client() as client:
        current, outdated = client.get(f"/{assets.address()}"), client.get("/screen/0123456789ab/screen.js")
    assert current.headers["content-type"].startswith("text/javascript")
    assert "immutable" in current.headers["cache-control"]
    assert (outdated.text, outdated.headers["cache-control"]) == (current.text, "no-store")


def test_interface_strings_come_from_the_scripts():
    assert {"Submit", "{done} of {total} done", "Gap {n}", "No errors"} <= set(interface_strings())
    assert {"Submit", "Gap {n}"} <= set(interface_strings("gf"))
    assert {"No errors", "Mark an error"}.isdisjoint(interface_strings("gf"))
    assert "Mark an error" in interface_strings("esa")
