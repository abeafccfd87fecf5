import re
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import httpx
import pytest
from oidc_provider_mock import User, run_server_in_thread
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from evalcore.web.entrance import rates
from evalcore.web.routing import LARGEST_BODY
from tests.serving import Server, token_of
from tests.support import add_dataset

ACCOUNTS = [
    User(sub="invited", claims={"email": "Ana@example.org", "email_verified": True}),
    User(sub="unconfirmed", claims={"email": "ana@example.org", "email_verified": False}),
    User(sub="entra", claims={"email": "cy@example.org", "xms_edov": True}),
    User(sub="entra-unconfirmed", claims={"email": "cy@example.org", "xms_edov": False}),
    User(sub="entra-unconfigured", claims={"email": "cy@example.org"}),
    User(sub="stranger", claims={"email": "bo@example.org", "email_verified": True}),
]
OTHER_SITE = "https://elsewhere.example"
_numbers = count(1)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with run_server_in_thread(user_claims=ACCOUNTS, require_nonce=True) as provider:
        env = {
            "EVALCORE_OIDC_ISSUER": f"http://127.0.0.1:{provider.server_port}",
            "EVALCORE_OIDC_CLIENT_ID": "evalcore",
            "EVALCORE_OIDC_CLIENT_SECRET": "secret",
            "NO_PROXY": "127.0.0.1",
        }
        with Server(tmp_path_factory.mktemp("entrance") / "a.duckdb", env=env) as running:
            logged = re.search(r"works once\): (\S+)", running.log.read_text())[1]
            running.first_cookie = running.client(logged).cookies["evalcore_staff"]
            with running.project() as project:
                add_dataset(project)
            yield running


@pytest.fixture
def project(server):
    with server.project() as opened:
        yield opened


@pytest.fixture
def client(server):
    """From an address of its own, as the proxy on loopback would report it."""
    with server.client(headers={"X-Forwarded-For": f"2001:db8:{next(_numbers)}::1"}) as opened:
        yield opened


def crowd(project, places):
    name = f"crowd {next(_numbers)}"
    project.create_campaign(name, ["news"], "da", 0, settings={"assignment": "pool", "join_limit": places})
    return name, token_of(project.open_link(name))


def join(client, token, participant=None):
    """As the page does it."""
    arrival = {"token": token, "participant": participant, "replace": True}
    reply = client.post("/api/join", json=arrival)
    return client.post("/api/join", json=arrival | {"start": True}) if reply.json().get("ask") else reply


def who(project, client):
    cookies = [value for name, value in client.cookies.items() if name.startswith(("evalcore_camp", "evalcore_staff"))]
    return project.identify(cookies[0]) if cookies else None


def test_the_link_in_the_log_works_once(server, project, client):
    assert project.identify(server.first_cookie).role == "manager"
    (token,) = re.findall(r"#(\w+)", server.log.read_text())
    assert client.post("/api/signin", json={"token": token}).status_code == 403


def test_signing_in_and_out(project, client):
    reply = client.post("/api/signin", json={"token": token_of(project.manager_link())})
    assert {"HttpOnly", "SameSite=lax", "Path=/"} <= set(reply.headers["set-cookie"].split("; "))
    assert reply.headers["cache-control"] == "no-store"
    cookie = client.cookies["evalcore_staff"]
    assert client.post("/api/signout").json() == {"next": "./"}
    assert (dict(client.cookies), project.identify(cookie)) == ({}, None)


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b'{"token": 5}', b'{"token": "\\ud800"}', b"\xff", b"[" * 100_000])
def test_a_malformed_request_gets_a_message(client, body):
    for route in ("/api/signin", "/api/join"):
        reply = client.post(route, content=body)
        assert (reply.status_code, "does not work" in reply.json()["error"]) == (400, True)


def test_a_large_body_is_refused(client):
    assert client.post("/api/signin", content=b" " * (LARGEST_BODY + 1)).status_code == 413


def test_another_site_can_neither_write_nor_open_the_socket(server, project, client):
    sent = {"token": token_of(project.manager_link())}
    for origin, status in ((OTHER_SITE, 403), ("null", 403), ("http://127.0.0.1:1", 403), (server.url, 200)):
        assert client.post("/api/signin", json=sent, headers={"Origin": origin}).status_code == status
    address = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    with pytest.raises(InvalidStatus):
        connect(address, origin=OTHER_SITE, proxy=None)
    with connect(address, origin=server.url, proxy=None) as socket:
        assert socket.ping().wait(30)


def test_wrong_links_are_limited_without_locking_out_good_ones(project, client):
    tries = rates.WRONG_LINKS.amount
    statuses = [client.post("/api/signin", json={"token": f"wrong{n}"}).status_code for n in range(tries + 1)]
    assert statuses == [403] * tries + [429]
    assert client.post("/api/signin", json={"token": token_of(project.manager_link())}).status_code == 200


def test_a_preview_takes_no_place_and_a_browser_keeps_its_own(server, project, client):
    name, token = crowd(project, 1)
    assert client.get("/join").status_code == 200
    assert client.post("/api/join", json={"token": token}).json() == {"ask": True}
    assert project.links(name).empty
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: client.post("/api/join", json={"token": token, "start": True}), range(4)))
    assert [reply.status_code for reply in replies] == [200] * 4
    first = who(project, client)
    client.cookies.delete(f"evalcore_campaign_{first.campaign_id}")  # as if the reply had been lost
    project.revoke_open_link(name)
    assert join(client, token).status_code == 200
    assert who(project, client) == first
    with server.client() as other:
        assert "no longer taking" in join(other, token).json()["error"]
        assert "full" in join(other, token_of(project.reissue_open_link(name))).json()["error"]


def test_a_participant_id_opens_nobody_elses_work(server, project, client):
    name, token = crowd(project, 5)
    for participant in ("5f1a", "77bc", "5f1a"):  # two people at one computer
        join(client, token, participant)
        assert who(project, client).name == participant
    with server.client() as other:
        assert join(other, token, "5f1a").status_code == 403
        assert join(other, token, "{{%PROLIFIC_PID%}}").status_code == 400
        assert who(project, other) is None
    project.revoke_link(name, "5f1a")
    assert "has ended" in join(client, token, "5f1a").json()["error"]


def test_tries_under_one_participant_id_are_limited(server, project, client):
    _, token = crowd(project, 5)
    join(client, token, "taken")
    client.cookies.clear()
    statuses = [join(client, token, "taken").status_code for _ in range(rates.ARRIVALS.amount)]
    assert (statuses[0], statuses[-1]) == (403, 429)
    assert join(client, token, "another").status_code == 200


def through_provider(client, account):
    """The address to which the provider sends someone back."""
    form = client.get("/oidc").headers["location"]
    assert "code_challenge=" in form
    return httpx.post(form, data={"sub": account}, trust_env=False).headers["location"]


def test_microsoft_entra_confirms_an_address_by_a_claim_of_its_own(server, project, client):
    project.invite("cy@example.org", "viewer")
    for account in ("entra-unconfirmed", "entra-unconfigured"):
        assert "not confirmed" in client.get(through_provider(client, account)).text
    assert "add the optional claims email and xms_edov" in server.log.read_text()
    assert client.get(through_provider(client, "entra")).status_code == 303
    assert who(project, client).name == "cy@example.org"


def test_oidc_admits_an_invited_and_confirmed_address_only(server, project, client):
    project.invite("ana@example.org", "viewer")
    for account, words in (("stranger", "not in this team"), ("unconfirmed", "not confirmed")):
        assert words in client.get(through_provider(client, account)).text
        assert who(project, client) is None
    back = through_provider(client, "invited")
    with server.client() as other:  # it did not start this sign-in
        assert other.get(back).status_code == 403
    assert client.get(back).status_code == 303
    assert (who(project, client).name, who(project, client).role) == ("ana@example.org", "viewer")
    project.remove_member("ana@example.org")
    assert who(project, client) is None
