"""Runs every example in the manual of the last release on today's code, to check that users' programs keep working.

    python -m benchmarks.released_manual

The pages are read from git. Each runs on a fresh copy of the demo: first on the file, then beside a running server.
An example that the manual does not run, because it needs the reader's own files, must still be a valid command.
"""

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import traceback
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from evalcore import Project, demo
from evalcore.campaigns.design import settings_file
from evalcore.cli import app
from evalcore.paths import ROOT
from evalcore.protocols import from_preset
from tests.serving import Server

RELEASE = "e36d5e4"
_BLOCK = re.compile(r"(<!-- not run -->\n)?^```(sh|python|sql|toml)\n(.*?)^```", re.M | re.S)


def _git(*arguments):
    return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True, check=True).stdout


def pages():
    names = _git("ls-tree", "-r", "--name-only", RELEASE, "README.md", "docs").split()
    return {name: _git("show", f"{RELEASE}:{name}") for name in names if name.endswith(".md")}


def _parse(words):
    command = typer.main.get_command(app)
    while hasattr(command, "commands"):
        command, words = command.commands[words[0]], words[1:]
    command.make_context("evalcore", words)


def _command(words):
    if status := app(words, standalone_mode=False):
        raise RuntimeError(f"It ended with the status {status}.")


def _query(code):
    with Project() as project:
        project.sql(code)


def examples(text, served):
    """Each example's text, and a function that runs it."""
    for not_run, kind, code in _BLOCK.findall(text):
        if kind == "sh":
            for line in re.findall(r"^evalcore (.*)", code.replace("\\\n", ""), re.M):
                words = shlex.split(line, comments=True)
                # A restore needs the server stopped.
                run = _parse if not_run or (served and words[0] == "restore") else _command
                yield f"evalcore {line}", partial(run, words)
        elif kind == "toml" and re.search("^preset =", code, re.M):
            yield code, lambda code=code: from_preset(*settings_file.read(code.encode()))
        elif kind == "python" and not not_run:
            yield code, lambda code=code: exec(code, {"__name__": "example"})
        elif kind == "sql" and not not_run:
            yield code, lambda code=code: _query(code)


def names(manual):
    """The commands, settings and methods that the manual names outside its examples must still exist."""
    rows = re.findall(r"^\| (`.*?) \|", manual["docs/cli.md"], re.M)
    for command in re.findall(r"`(.*?)`", " ".join(rows)):
        yield f"evalcore {command} --help", lambda command=command: _command([*command.split(), "--help"])
    known = type(from_preset("da").settings).model_fields
    for setting in re.findall(r"^\| `(\w+)`", manual["docs/settings.md"], re.M):
        yield f"the setting {setting}", lambda setting=setting: known[setting]
    for method in sorted(set(re.findall(r"\bproject\.(\w+)\(", "".join(manual.values())))):
        yield f"project.{method}", lambda method=method: getattr(Project, method)


def _works(place, example, run):
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            run()
    except Exception:
        print(f"FAILED in {place}:\n{example.strip()}\n{traceback.format_exc(-2)}", flush=True)
        return False
    return True


def main():
    try:
        manual = pages()
    except (OSError, subprocess.CalledProcessError):
        print(f"Skipped: the commit {RELEASE} is not in this checkout's history.")
        return 0
    results = [_works("the manual", *named) for named in names(manual)]
    with TemporaryDirectory() as scratch:
        with Project(prepared := Path(scratch, "demo.duckdb")) as project:
            demo.prepare(project)
        for served in (False, True):
            for number, (page, text) in enumerate(manual.items()):
                found = list(examples(text, served))
                folder = Path(scratch, f"{served}-{number}")
                folder.mkdir()
                os.environ["EVALCORE_DB"] = str(shutil.copy(prepared, folder / "evalcore.duckdb"))
                with chdir(folder), ExitStack() as running:
                    if served and found:
                        running.enter_context(Server(folder / "evalcore.duckdb"))
                    results += [_works(page + ", beside a server" * served, *example) for example in found]
    print(f"{sum(results)} of {len(results)} checks from the manual of {RELEASE} passed.")
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
