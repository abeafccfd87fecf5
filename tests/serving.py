"""A real server on loopback, for tests and benchmarks."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx

from evalcore import Project

EVALCORE = str(Path(sys.executable).with_name("evalcore"))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def token_of(link):
    return link.partition("#")[2]


class Server:
    """Serves the database at `path`. Close any `Project` that has used the file before this starts."""

    program = EVALCORE

    def __init__(self, path, *arguments, env=None):
        self.path, self.arguments, self.env = Path(path), arguments, env or {}
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.path.with_suffix(".log")

    def start(self):
        command = [self.program, "serve", "--db", self.path, "--port", str(self.port), *self.arguments]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | self.env)
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                if httpx.get(f"{self.url}/api/health", trust_env=False).json()["status"] == "ok":
                    return self
            except httpx.TransportError:
                time.sleep(0.1)
        self.kill()
        raise AssertionError(f"The server did not start:\n{self.log.read_text()}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def local(self, link):
        """A link made before this server had a port."""
        return f"{self.url}/{link.rpartition('/')[2]}"

    def client(self, link=None, **options):
        """A browser without a screen, signed in if given a link. `next` is the page that it would go to."""
        client = httpx.Client(base_url=self.url, trust_env=False, timeout=60, **options)
        if link:
            client.next = client.post("/api/signin", json={"token": token_of(link)}).raise_for_status().json()["next"]
        return client

    def project(self):
        """The Python API, through this running server."""
        return Project(self.path)

    def __enter__(self):
        return self.start()

    def __exit__(self, *failure):
        self.kill()
