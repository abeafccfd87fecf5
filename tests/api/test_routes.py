"""Every route, ours and Streamlit's, as every role: at the root and under a base path."""

import re
from unittest.mock import MagicMock

import httpx
import pytest
from starlette.routing import Route as UndeclaredRoute
from starlette.routing import WebSocketRoute
from streamlit.web.server.starlette.starlette_app import create_streamlit_routes

from evalcore.api.operations import OPERATIONS
from evalcore.web import auth
from evalcore.web.routing import Route, Who, find_rule, rule_of
from evalcore.web.server import ROUTES

EVERY_ROUTE = [
    route for route in (*ROUTES, *create_streamlit_routes(MagicMock())) if not isinstance(route, WebSocketRoute)
]
ADMITTED = {
    Who.EVALUATORS: {"evaluator"},
    Who.STAFF: {"manager", "viewer", "limited"},
    Who.MANAGERS: {"manager"},
    Who.TOKENS: {"manager's token", "viewer's token", "limited's token"},
    Who.NOBODY: set(),
}
GUARD_SAYS = re.compile("not open to your role|You are signed out|API token is missing")
both_servers = pytest.mark.parametrize("which", ["server", "server_under_base_path"])


def credentials(world):
    own = auth.evaluator_cookie(world.campaign_id)
    found = {"stranger": {}}
    for role in ("manager", "viewer", "limited", "removed"):
        found[role] = {"Cookie": f"{auth.STAFF_COOKIE}={world.cookies[role]}"}
        found[f"{role}'s token"] = {"Authorization": f"Bearer {world.tokens[role]}"}
    return found | {
        "evaluator": {"Cookie": f"{own}={world.cookies['evaluator']}"},
        "evaluator's cookie as staff": {"Cookie": f"{auth.STAFF_COOKIE}={world.cookies['evaluator']}"},
        "manager's cookie as an evaluator": {"Cookie": f"{own}={world.cookies['manager']}"},
        "manager's cookie as a token": {"Authorization": f"Bearer {world.cookies['manager']}"},
    }


def test_every_route_of_ours_is_declared_and_any_other_is_refused():
    assert all(isinstance(route, Route) for route in ROUTES)
    undeclared = UndeclaredRoute("/new", lambda request: None)
    for method in ("GET", "POST"):
        assert find_rule([undeclared], {"type": "http", "method": method, "path": "/new"}).who is Who.NOBODY
    closed = {route.path for route in EVERY_ROUTE if rule_of(route).who is Who.NOBODY}
    assert {"/media/{file_id:path}", "/auth/login", "/oauth2callback", "/_stcore/agent/interact"} <= closed
    open_to_all = " ".join(route.path for route in EVERY_ROUTE if rule_of(route).who is Who.ANYONE)
    assert not re.findall(r"work\b|earlier|submit|download|upload|media|metrics|/v1/", open_to_all)


@both_servers
def test_each_route_admits_exactly_the_roles_that_it_names(which, world, request):
    server = request.getfixturevalue(which)
    query = {"campaign": world.campaign_id, "evaluator": world.ids["Bo"]}
    with httpx.Client(base_url=server.url, params=query, trust_env=False, timeout=60) as client:
        for route in EVERY_ROUTE:
            path, who = re.sub(r"\{.*?\}", "x", route.path), rule_of(route).who
            # Whoever is signed in may call an open route too, and trying would sign them out.
            callers = {"stranger": {}} if who is Who.ANYONE else credentials(world)
            for method in (getattr(route, "methods", None) or {"GET"}) - {"HEAD"}:
                for role, headers in callers.items():
                    reply = client.request(method, path, headers=headers)
                    refused = reply.status_code in (401, 403) and bool(GUARD_SAYS.search(reply.text))
                    assert reply.status_code < 500, (method, path, role)
                    assert "default-src 'self'" in reply.headers["content-security-policy"]
                    assert not re.search("pilot|Quelle", reply.text) or role in ADMITTED.get(who, ()) or "js" in path
                    assert refused == (who is not Who.ANYONE and role not in ADMITTED[who]), (method, path, role)


def test_under_a_base_path_the_pages_and_routes_are_found_and_no_spelling_gets_past(server_under_base_path, world):
    server = server_under_base_path
    with server.client() as client:
        assert client.get("/api/health").json()["status"] == "ok"
        assert client.get("/_stcore/metrics", headers=credentials(world)["manager"]).status_code == 200
        for path in ("/_stcore/metrics", "/_stcore/%6Detrics", "/_stcore/metrics/", "//_stcore/metrics"):
            for url in (server.url + path, server.url.removesuffix("/team/evalcore") + path):
                assert "# TYPE" not in client.get(url, follow_redirects=True).text, url
    with server.project() as project:
        assert project.manager_link().startswith(f"{server.url}/signin#")


@both_servers
@pytest.mark.parametrize("role", ["manager", "viewer", "limited"])
def test_each_operation_admits_exactly_the_tokens_that_it_names(which, role, world, request):
    """The permission is checked before the arguments, so a wrong argument shows it without running anything."""
    server, headers = request.getfixturevalue(which), {"Authorization": f"Bearer {world.tokens[role]}"}
    with httpx.Client(base_url=server.url, headers=headers, trust_env=False, timeout=60) as client:
        for name, found in OPERATIONS.items():
            admitted = role.replace("limited", "viewer") in found.who.roles and (role != "limited" or found.who.confine)
            assert client.post(f"/api/v1/{name}", json={"wrong": 1}).status_code == (400 if admitted else 403), name
        for name in ("close", "restore", "acting_as", "perform", "store", "__class__"):
            assert client.post(f"/api/v1/{name}").status_code == 404
