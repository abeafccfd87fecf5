"""The manual's commands, programs and queries run, on the demo; and it leaves no command or setting out."""

import re
import shlex
import shutil

import pytest
import typer

from evalcore import Project, demo
from evalcore.campaigns.design import settings_file
from evalcore.cli import app
from evalcore.paths import ROOT
from evalcore.protocols import from_preset
from evalcore.protocols.settings import Settings

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, *kinds):
    return re.findall(rf"(?<!not run -->\n)^```({'|'.join(kinds)})\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.fixture(scope="module")
def demo_database(tmp_path_factory):
    path = tmp_path_factory.mktemp("docs") / "demo.duckdb"
    with Project(path) as project:
        demo.prepare(project)
    return path


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh", "python", "sql")], ids=lambda page: page.name
)
def test_the_examples_run(page, demo_database, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVALCORE_DB", shutil.copy(demo_database, "evalcore.duckdb"))
    for kind, code in blocks(page, "sh", "python", "sql"):
        if kind == "python":
            exec(code, {"__name__": "example"})
        elif kind == "sql":
            with Project() as project:
                assert len(project.sql(code).columns)
        else:
            for line in re.findall(r"^evalcore (.*)", code.replace("\\\n", ""), re.M):
                assert not app(shlex.split(line, comments=True), standalone_mode=False), line


def commands(group, path=()):
    for name, command in group.commands.items():
        yield from commands(command, (*path, name)) if hasattr(command, "commands") else [" ".join((*path, name))]


def test_every_command_and_setting_is_documented():
    cli, settings = (ROOT / "docs/cli.md").read_text(), ROOT / "docs/settings.md"
    assert [name for name in commands(typer.main.get_command(app)) if f"`{name}`" not in cli] == []
    assert re.findall(r"^\| `(\w+)`", settings.read_text(), re.M) == list(Settings.model_fields)
    ((_, example),) = blocks(settings, "toml")
    assert from_preset(*settings_file.read(example.encode())).settings.level is None


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.S))
    assert [target for target in targets if not (page.parent / target).exists()] == []
