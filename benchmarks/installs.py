"""Installs the committed code in three ways, each into a new environment, and runs it from another folder.

It needs uv, Chromium and a package index.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.timing import chromium
from evalcore.paths import ROOT
from tests.deploying import Machine
from tests.serving import Server


def _demo(browser, folder, package):
    run = lambda *words: subprocess.run(words, cwd=folder, check=True)  # noqa: E731
    run("uv", "venv", "--quiet", "--python", sys.executable, "env")
    run("uv", "pip", "install", "--quiet", "--python", "env", "--constraint", ROOT / "constraints.txt", package)
    server = Server(folder / "evalcore.duckdb", "--demo", env={"PYTHONPATH": ""})
    server.program = folder / "env/bin/evalcore"
    with server:
        manager, evaluator = re.findall(r"http\S+#\S+", server.log.read_text())[:2]
        page = browser.new_context().new_page()
        page.goto(manager)
        page.get_by_test_id("stSidebarNav").get_by_role("link", name="Results").click(timeout=120_000)
        page.locator(".js-plotly-plot").first.wait_for(timeout=120_000)
        expect(page.get_by_test_id("stException")).to_have_count(0)
        page.close()
        page = browser.new_context().new_page()
        page.goto(evaluator)
        page.locator("#choices button").first.click()  # the visitor has work in every round
        page.locator(".screen button").first.wait_for(timeout=120_000)
        page.close()


def main(ways):
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        for way in ways or ("wheel", "git", "script"):
            (folder := Path(scratch, way)).mkdir()
            if way == "wheel":
                subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", folder, ROOT], check=True)
                _demo(browser, folder, next(folder.glob("*.whl")))
            elif way == "git":
                commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
                _demo(browser, folder, f"git+{ROOT.as_uri()}@{commit}")
            else:
                with Machine(folder, pip=True) as machine:
                    if "/signin#" not in (done := machine.install("https://example.org")).stdout:
                        raise RuntimeError(done.stderr)
            print(f"{way}: it runs", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
