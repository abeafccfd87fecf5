"""Real keys and a real mouse in Chromium, Firefox and WebKit, as the system installs them.

Playwright needs its own builds of the last two, so those are driven by the W3C's protocols: Firefox speaks WebDriver
BiDi itself, and WebKitGTK has a WebDriver server. Both take the same lists of actions.
"""

import json
import os
import re
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from itertools import count

import httpx
import psutil
import pytest
from websockets.sync.client import connect

from tests.browser.acting import ENDS
from tests.serving import free_port

PATIENCE = 60
KEYS = {
    "Backspace": "\ue003", "Tab": "\ue004", "Enter": "\ue006", "Shift": "\ue008", "Control": "\ue009",
    "Escape": "\ue00c", "PageDown": "\ue00f", "End": "\ue010", "Home": "\ue011", "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015",
}  # fmt: skip


def wait_for(read, what):
    deadline = time.monotonic() + PATIENCE
    while not (found := read()):
        assert time.monotonic() < deadline, f"Waited in vain for: {what}"
        time.sleep(0.03)
    return found


def installed(*names):
    """The first of these programs that exists. Continuous integration sets the variable, so that it skips nothing."""
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        (pytest.fail if os.environ.get("EVALCORE_ALL_BROWSERS") else pytest.skip)(f"{names[0]} is not installed")
    return found


@contextmanager
def running(command, log, **options):
    with log.open("w") as output:
        process = psutil.Popen(command, stdout=output, stderr=subprocess.STDOUT, **options)
    try:
        yield process
    finally:
        for one in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                one.kill()
        process.wait()


class Window:
    """A subclass supplies `go`, `read` and `perform`."""

    def until(self, expression):
        return wait_for(lambda: self.read(expression), expression)

    def sign_in(self, link):
        self.go(link)
        self.arrive()

    def arrive(self):
        self.until("location.pathname.endsWith('annotate')")

    def shows(self, words):
        self.until(f"document.body?.innerText.includes({json.dumps(words)})")

    def press(self, *chords):
        """Each is a key, or keys joined by +."""
        actions = []
        for chord in chords:
            keys = [KEYS.get(key, key) for key in chord.split("+")]
            actions += [{"type": "keyDown", "value": key} for key in keys]
            actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self.perform({"type": "key", "id": "keyboard", "actions": actions})

    def drag(self, words):
        """Over some words of the first text to judge."""
        points = self.read(f"({ENDS})(document.querySelector('.judged .text'), {json.dumps(words)})")
        first, last = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in points)
        actions = [first, {"type": "pointerDown", "button": 0}, last, {"type": "pointerUp", "button": 0}]
        self.perform({"type": "pointer", "id": "mouse", "parameters": {"pointerType": "mouse"}, "actions": actions})


class Chromium(Window):
    def __init__(self, page):
        self.page, self.go = page, page.goto

    def arrive(self):
        self.page.wait_for_url("**/annotate*")

    def read(self, expression):
        return self.page.evaluate(expression)

    def perform(self, source):
        names, keyboard, mouse = {code: name for name, code in KEYS.items()}, self.page.keyboard, self.page.mouse
        for action in source["actions"]:
            if "value" in action:
                (keyboard.down if action["type"] == "keyDown" else keyboard.up)(names.get(key := action["value"], key))
            elif "x" in action:
                mouse.move(action["x"], action["y"])
            else:
                (mouse.down if action["type"] == "pointerDown" else mouse.up)()


class Firefox(Window):
    def __init__(self, socket):
        self.socket, self.numbers = socket, count(1)
        self.call("session.new", capabilities={"alwaysMatch": {"unhandledPromptBehavior": "accept"}})
        self.context = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **parameters):
        self.socket.send(json.dumps({"id": next(self.numbers), "method": method, "params": parameters}))
        reply = json.loads(self.socket.recv(PATIENCE))
        assert reply["type"] == "success", reply
        return reply["result"]

    def go(self, url):
        self.call("browsingContext.navigate", context=self.context, url=url, wait="interactive")

    def read(self, expression):
        script = {"expression": f"JSON.stringify(({expression}) ?? null)", "awaitPromise": False}
        return json.loads(self.call("script.evaluate", target={"context": self.context}, **script)["result"]["value"])

    def perform(self, source):
        self.call("input.performActions", context=self.context, actions=[source])


class WebKit(Window):
    def __init__(self, client):
        self.client, self.session = client, ""
        self.session = "/" + self.call("", capabilities={})["sessionId"]

    def call(self, path, **parameters):
        reply = self.client.post(f"/session{self.session}{path}", json=parameters)
        assert reply.is_success, reply.text
        return reply.json()["value"]

    def go(self, url):
        self.call("/url", url=url)

    def read(self, expression):
        return self.call("/execute/sync", script=f"return {expression}", args=[])

    def perform(self, source):
        self.call("/actions", actions=[source])


@contextmanager
def firefox(folder):
    command = [installed("firefox-esr", "firefox"), "--headless", "--no-remote", "--profile", folder]
    log = folder / "log"
    with running([*command, "--remote-debugging-port=0"], log, env=os.environ | {"HOME": str(folder)}):
        address = wait_for(lambda: re.search(r"ws://\S+(?=\n)", log.read_text()), "Firefox to start")[0]
        with connect(f"{address}/session", proxy=None) as socket:
            yield Firefox(socket)


@contextmanager
def webkit(folder):
    driver, xvfb, port = installed("WebKitWebDriver"), installed("Xvfb"), free_port()
    with ExitStack() as stack:
        # WebKitGTK has no headless mode. Xvfb picks a free display, and prints its number.
        stack.enter_context(running([xvfb, "-displayfd", "1", "-screen", "0", "1280x900x24"], folder / "display"))
        display = wait_for(lambda: re.search(r"^(\d+)\n", (folder / "display").read_text(), re.M), "Xvfb to start")[1]
        env = os.environ | {"DISPLAY": f":{display}", "HOME": str(folder), "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        server = stack.enter_context(running([driver, f"--port={port}"], folder / "log", env=env))
        wait_for(lambda: any(one.laddr.port == port for one in server.net_connections()), "WebKitWebDriver to start")
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=PATIENCE)
        yield WebKit(stack.enter_context(client))
