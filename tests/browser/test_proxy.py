"""The guide's nginx configuration, with only its ports and certificate changed."""

import shutil
import socket
import subprocess
import time

import pytest
from playwright.sync_api import expect

from evalcore.paths import ROOT
from tests.browser import acting, managing
from tests.serving import Server, free_port, token_of
from tests.support import table

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
pytestmark = pytest.mark.skipif(not (NGINX and shutil.which("openssl")), reason="needs nginx and openssl")


@pytest.fixture
def proxied(tmp_path):
    port = free_port()
    url = f"https://127.0.0.1:{port}/evalcore"
    server = Server(tmp_path / "a.duckdb", "--url", url)
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    site = (ROOT / "docs/deploy/nginx.conf").read_text()
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8501", f":{server.port}")
    site = site.replace("/etc/letsencrypt/live/example.org", str(tmp_path))
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log access.log; {scratch}\n{site} }}"
    )
    with server, subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"]) as nginx:
        try:
            while nginx.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield server, url
        finally:
            nginx.terminate()


def test_a_round_runs_behind_nginx_with_tls_and_a_sub_path(proxied, visit, tmp_path):
    server, url = proxied
    table().to_csv(tmp_path / "news.csv", index=False)
    with server.project() as project:
        link = project.manager_link()
        assert link.startswith(f"{url}/signin#")
        manager = visit(link, ignore_https_errors=True)
        managing.upload(manager, tmp_path / "news.csv")
        (cookie,) = [cookie for cookie in manager.context.cookies() if cookie["name"] == "evalcore_staff"]
        assert (cookie["path"], cookie["secure"], cookie["httpOnly"]) == ("/evalcore/", True, True)

        project.create_campaign("crowd", ["news"], "da", 0, settings={"assignment": "pool", "join_limit": 2})
        open_link = project.open_link("crowd")
        # A platform's parameters, appended to the link as it stands or put in their proper place.
        for address in (f"{open_link}?PROLIFIC_PID=first&STUDY_ID=1", open_link.replace("#", "?PROLIFIC_PID=second#")):
            worker = visit(address, ignore_https_errors=True)
            expect(acting.button(worker, "Start")).to_be_visible()
            assert worker.url == f"{url}/join"
            acting.button(worker, "Start").click()
            worker.wait_for_url(f"{url}/annotate?*")
        assert list(project.links("crowd")["evaluator"]) == ["first", "second"]
        acting.rate(worker, 70, 70)
        with worker.expect_response(f"{url}/api/submit?*") as saved:
            acting.submit(worker)
        assert saved.value.json()["acknowledgements"][0]["status"] == "saved"

    manager.goto(f"{url}/results")
    expect(manager.frame_locator("iframe").first.get_by_text("70.0").first).to_be_visible()
    expect(manager.locator(".scatterlayer .point").first).to_be_visible()
    manager.get_by_test_id("stPopoverButton").filter(has_text="Download").first.click()
    with manager.expect_download() as download:
        manager.get_by_role("button", name="CSV").first.click()
    assert "70" in download.value.path().read_text()
    manager.keyboard.press("Escape")
    managing.press(manager, "Sign out")
    expect(manager.get_by_text("Open the personal link")).to_be_visible()

    logs = (tmp_path / "access.log").read_text() + server.log.read_text()
    assert "/evalcore/api/signin" in logs
    assert not any(token_of(secret) in logs for secret in (link, open_link))
