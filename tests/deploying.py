"""Runs docs/deploy/install.sh inside a folder, on loopback. What would change the real machine has a stand-in."""

import os
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from evalcore.paths import ROOT
from tests.serving import EVALCORE, free_port

# It starts the unit's own command, in its folder and with its variables.
_SYSTEMCTL = r"""
echo "$*" >> {root}/systemctl.log
unit() {{ sed -n "s/^$1=//p" {root}/etc/systemd/system/evalcore.service; }}
case "$*" in
is-active*) exit 3 ;;
"stop evalcore") kill "$(cat {root}/pid)"; flock {root}/running true ;;
enable*--now*evalcore*)
    mkdir -p "{root}/var/lib/$(unit StateDirectory)" && cd "$(unit WorkingDirectory)"
    set -a; . "$(unit EnvironmentFile)"
    flock --no-fork {root}/running env $(unit Environment) $(unit ExecStart) --port {port} >> {root}/journal 2>&1 &
    echo $! > {root}/pid ;;
esac"""
_STAND_INS = {"apt-get": "", "useradd": "", "setpriv": 'shift 5; exec "$@"', "systemctl": _SYSTEMCTL}


class Machine:
    """With `pip`, the script really builds and installs the packages. Otherwise this environment stands in."""

    def __init__(self, root, *, pip=False):
        self.root, self.port = Path(root), free_port()
        for folder in ("etc/caddy", "etc/systemd/system", "usr/local/bin", "deploy", "bin"):
            (self.root / folder).mkdir(parents=True)
        (self.root / "etc/caddy/Caddyfile").write_text(":80 {\n\tfile_server\n}\n")  # as Debian's package has it
        for name, body in _STAND_INS.items():
            self._script(f"bin/{name}", body.format(root=self.root, port=self.port))
        self._script("bin/python3", f'exec {shlex.quote(sys.executable)} "$@"')
        if not pip:
            self._script("opt/evalcore/bin/pip", "")
            self._script("opt/evalcore/bin/evalcore", f'exec {shlex.quote(EVALCORE)} "$@"')
        for file in (ROOT / "docs/deploy").iterdir():
            text = re.sub(r"/(opt|etc|usr/local|var/lib)/", rf"{self.root}\g<0>", file.read_text())
            text = text.replace(" docs/deploy/", f" {self.root}/deploy/").replace(":8501", f":{self.port}")
            text = text.replace('"$(dirname "$0")/../.."', shlex.quote(str(ROOT))).replace("$EUID", "0")
            (self.root / "deploy" / file.name).write_text(text)

    def _script(self, name, body):
        (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)

    def install(self, address):
        env = os.environ | {"PATH": f"{self.root}/bin:{os.environ['PATH']}", "no_proxy": "127.0.0.1"}
        return subprocess.run(
            ["bash", self.root / "deploy/install.sh", address], env=env, text=True, capture_output=True
        )

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        with suppress(OSError, psutil.Error):
            psutil.Process(int((self.root / "pid").read_text())).kill()
