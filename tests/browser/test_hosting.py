"""A hosted server's life behind the manual's Caddyfile: upgrade, sign-in, a round, backup and restore."""

import os
import re
import shlex
import shutil
import ssl
import subprocess
import time
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from evalcore import Project
from evalcore.paths import ROOT
from tests.browser import acting, managing
from tests.serving import EVALCORE, Server, free_port, token_of
from tests.support import table
from tests.upgrade import released

pytestmark = pytest.mark.skipif(not shutil.which("caddy"), reason="needs caddy")

# Loopback only, with certificates that Caddy signs itself and installs nowhere.
OPTIONS = """{{
    admin off
    local_certs
    skip_install_trust
    default_bind 127.0.0.1
    http_port {http}
    https_port {https}
}}
:{http} {{
    respond "Debian's Caddyfile has a page here, which must not stop the redirect to https"
}}
"""


@contextmanager
def caddy(folder, http, https, server):
    """The shipped file, with only its name and ports changed and a log added. Yields the root certificate's path."""
    site = (ROOT / "docs/deploy/Caddyfile").read_text().replace(":8501", f":{server.port}")
    site = site.replace("example.org {", f"localhost:{https} {{\nlog")
    (folder / "Caddyfile").write_text(OPTIONS.format(http=http, https=https) + site)
    env = os.environ | dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder))
    log = folder / "caddy.log"
    with log.open("w") as output, subprocess.Popen(["caddy", "run"], cwd=folder, env=env, stderr=output) as process:
        try:
            deadline = time.monotonic() + 60
            while "certificate obtained" not in log.read_text():
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            yield folder / "caddy/pki/authorities/local/root.crt"
        finally:
            process.kill()


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """A server that starts on a database of the last release."""
    folder, http, https = tmp_path_factory.mktemp("host"), free_port(), free_port()
    public = f"https://localhost:{https}/evalcore"
    server = Server(released.unpack(folder / "a.duckdb"), "--url", public)
    with caddy(folder, http, https, server) as root, server:
        server.public, server.plain, server.root = public, f"http://localhost:{http}/evalcore", root
        with httpx.Client(verify=ssl.create_default_context(cafile=root), trust_env=False) as server.visitor:
            yield server


def test_every_spelling_of_an_address_stays_on_https_and_in_the_sub_path(host):
    def lands(address):
        return str(host.visitor.get(address, follow_redirects=True).raise_for_status().url)

    assert lands(host.public) == f"{host.public}/"
    assert lands(f"{host.public}/results/?campaign=a%20b") == f"{host.public}/results?campaign=a%20b"
    assert lands(f"{host.public}/api/health/") == f"{host.public}/api/health"
    assert re.fullmatch(
        r"https://localhost(:\d+)?/evalcore/join", host.visitor.get(f"{host.plain}/join").headers["location"]
    )


def test_a_round_runs_behind_caddy_and_survives_a_restore(host, visit, tmp_path):
    url = host.public
    table().to_csv(tmp_path / "hosted.csv", index=False)
    link = f"{url}/signin#{token_of(released.held()['staff_links']['manager'])}"
    manager = visit(link, ignore_https_errors=True)
    managing.upload(manager, tmp_path / "hosted.csv")
    (cookie,) = [cookie for cookie in manager.context.cookies() if cookie["name"] == "evalcore_staff"]
    assert (cookie["path"], cookie["secure"], cookie["httpOnly"]) == ("/evalcore/", True, True)

    with host.project() as project:
        crowd = {"assignment": "pool", "join_limit": 20, "work_limit": 3, "judgments_per_item": 1}
        project.create_campaign("hosted", ["hosted"], "da", 0, settings=crowd)
        open_link = project.open_link("hosted")
        # A platform's parameters, appended to the link as it stands or put in their proper place.
        for address in (f"{open_link}?PROLIFIC_PID=first&STUDY_ID=1", open_link.replace("#", "?PROLIFIC_PID=second#")):
            worker = visit(address, ignore_https_errors=True)
            expect(acting.button(worker, "Start")).to_be_visible()
            assert worker.url == f"{url}/join"
            acting.button(worker, "Start").click()
            worker.wait_for_url(f"{url}/annotate?*")
        assert list(project.links("hosted")["evaluator"]) == ["first", "second"]
    acting.rate(worker, 70, 70)
    with worker.expect_response(f"{url}/api/submit?*") as saved:
        acting.submit(worker)
    assert saved.value.json()["acknowledgements"][0]["status"] == "saved"
    worker.close()

    manager.goto(f"{url}/team")
    manager.get_by_role("tab", name="Backups").click()
    managing.press(manager, "Back up now")
    printed = manager.locator("code", has_text=".manual.duckdb --force").inner_text()
    with host.project() as project:
        project.invite("invited after the backup")
        # So that the restored pool will offer the latecomer other tasks.
        project.next_tasks(project.join(project.follow_open_link(token_of(open_link))[0], "passing"))
    latecomer = visit(late_link := f"{open_link}?PROLIFIC_PID=late", ignore_https_errors=True)
    acting.button(latecomer, "Start").click()
    acting.rate(latecomer, 70, 70)
    with latecomer.expect_response(f"{url}/api/submit?*"):
        acting.submit(latecomer)
    expect(latecomer.get_by_text("Saved", exact=True)).to_be_visible()
    host.kill()
    subprocess.run([EVALCORE, *shlex.split(printed)[1:]], cwd=tmp_path, check=True)
    host.start()
    with host.project() as project:
        assert "invited after the backup" not in list(project.team()["name"])
    with latecomer.expect_response(lambda reply: "/api/submit" in reply.url and reply.ok) as resent:
        latecomer.goto(late_link)
    assert resent.value.json()["acknowledgements"][0]["status"] == "saved"
    latecomer.close()

    manager.goto(f"{url}/results?campaign=hosted")
    expect(manager.frame_locator("iframe").first.get_by_text("70.0").first).to_be_visible()
    expect(manager.locator(".scatterlayer .point").first).to_be_visible()
    manager.get_by_test_id("stPopoverButton").filter(has_text="Download").first.click()
    with manager.expect_download() as download:
        manager.get_by_role("button", name="CSV").first.click()
    assert "70" in download.value.path().read_text()
    manager.keyboard.press("Escape")
    managing.press(manager, "Sign out")
    expect(manager.get_by_text("Open the personal link")).to_be_visible()

    logs = host.path.with_name("caddy.log").read_text() + host.log.read_text()
    assert "/evalcore/api/signin" in logs
    assert not any(token_of(secret) in logs for secret in (link, open_link))


def test_a_script_works_on_the_hosted_server_through_caddy(host, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(host.root))
    monkeypatch.setenv("NO_PROXY", "localhost")
    table().to_csv(tmp_path / "sent.csv", index=False)
    with host.project() as project:
        token = project.create_token("pipeline", "manager")
    with Project(host.public, token=token) as remote:
        remote.import_dataset(tmp_path / "sent.csv", "sent", "de-en")
        remote.backup(tmp_path / "fetched.duckdb")
    with Project(tmp_path / "fetched.duckdb") as fetched:
        assert "sent" in list(fetched.datasets()["dataset"])


def test_a_copy_button_works_where_the_browser_has_no_clipboard_api(host, visit):
    """As on plain http."""
    with host.project() as project:
        page = visit(project.manager_link("copier"), ignore_https_errors=True)
    page.add_init_script("delete Navigator.prototype.clipboard")
    page.goto(f"{host.public}/team")
    page.get_by_role("tab", name="Backups").click()
    page.get_by_role("button", name="Copy to clipboard").filter(visible=True).first.click()
    page.evaluate("document.body.append(Object.assign(document.createElement('textarea'), {id: 'pasted'}))")
    page.locator("#pasted").press("ControlOrMeta+V")
    expect(page.locator("#pasted")).to_have_value(f"{host.path}.backups")
