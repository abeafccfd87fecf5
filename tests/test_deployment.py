"""The files in docs/deploy, as far as they can be run without root, systemd or a container."""

import json
import re
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder

from evalcore.paths import ROOT
from tests.deploying import Machine

DOCKERFILE = (ROOT / "docs/deploy/Dockerfile").read_text()


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs {', '.join(programs)}")


@needs("shellcheck")
def test_the_scripts_pass_shellcheck():
    subprocess.run(["shellcheck", *(ROOT / "docs/deploy").glob("*.sh")], check=True)


@needs("caddy", "curl", "flock", "systemd-analyze")
def test_the_script_installs_a_server_and_upgrades_it(tmp_path):
    def routes():
        adapted = subprocess.run(["caddy", "adapt"], cwd=tmp_path / "etc/caddy", capture_output=True, check=True)
        return adapted.stdout.decode()

    with Machine(tmp_path) as machine:
        assert "Give the public address" in machine.install("http://example.org").stderr
        first = machine.install("https://example.org/mt/")
        assert "\nhttps://example.org/mt/signin#" in first.stdout, first.stderr
        assert '"/mt/*"' in routes() and f'"127.0.0.1:{machine.port}"' in routes()

        with (tmp_path / "etc/evalcore.env").open("a") as settings:
            settings.write("EVALCORE_MEMORY=1GB\n")
        again = machine.install("https://example.org")
        assert again.stdout == first.stdout.replace("/mt/", "/"), again.stderr
        kept = (tmp_path / "etc/evalcore.env").read_text()
        assert kept.split() == ["EVALCORE_URL=https://example.org", "EVALCORE_MEMORY=1GB"]
        assert '"/*"' in routes() and "/mt" not in routes()

        health = json.loads(re.search(r"HEALTHCHECK.*\s+CMD (.*)", DOCKERFILE)[1].replace("8501", str(machine.port)))
        subprocess.run([sys.executable, *health[1:]], check=True, env={})
    assert (tmp_path / "var/lib/evalcore/evalcore.duckdb").exists()
    assert (tmp_path / "etc/evalcore.env").stat().st_mode & 0o777 == 0o600
    unit = tmp_path / "etc/systemd/system/evalcore.service"
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert verified.returncode == 0 and "evalcore.service" not in verified.stderr, verified.stderr


def test_what_the_image_copies_makes_a_wheel_with_every_file_that_the_app_reads(tmp_path):
    for line in re.findall(r"^COPY (?!--from)(.*)", DOCKERFILE, re.M):
        *sources, target = line.split()
        (tmp_path / target).mkdir(exist_ok=True)
        for source in (ROOT / name for name in sources):
            if source.is_dir():
                shutil.copytree(source, tmp_path / target, dirs_exist_ok=True)
            else:
                shutil.copy(source, tmp_path / target)
    (wheel,) = WheelBuilder(str(tmp_path)).build(directory=str(tmp_path / "dist"), versions=["standard"])
    packed = {name for name in ZipFile(wheel).namelist() if ".dist-info/" not in name}

    def files(*patterns):
        found = (file for pattern in patterns for file in ROOT.glob(pattern))
        return {file.relative_to(ROOT).as_posix() for file in found if file.is_file() and file.suffix != ".pyc"}

    bundled = files("app.py", "pages/*", "db/**/*", ".streamlit/config.toml")
    assert packed == files("evalcore/**/*") | {f"evalcore/bundled/{name}" for name in bundled}
