import json

import pytest
from typer.testing import CliRunner

from evalcore.cli import app
from evalcore.errors import InvalidInput
from tests.exchange.files import RATINGS


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVALCORE_DB", str(tmp_path / "cli.duckdb"))
    return lambda command: CliRunner().invoke(app, command.split(), catch_exceptions=False)


def test_import_export_and_undo(run, tmp_path):
    for name, text in {"src": "Eins\nZwei\n", "ref": "One\nTwo\n", "a=1": "Won\nToo\n", "b": "1\n2\n"}.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "ratings.csv").write_bytes(RATINGS.data.replace(b"evaluator", b"who"))
    (tmp_path / "comet").write_text("0.5\n0.7\n")
    run("import dataset --name d --language de-en --source src --reference ref --model a=a=1 --model b=b")
    assert json.loads(run("datasets --json").stdout) == [
        {"dataset": "d", "language": "de-en", "segments": 2, "models": ["a", "b"]}
    ]
    told = run("import judgments ratings.csv --campaign c --dataset d --column who=evaluator")
    assert (told.stdout, told.stderr) == ("", "Added 3 judgments to campaign 'c', with the preset da.\n")
    assert "2 scores" in run("import scores comet --dataset d --metric comet --model a").stderr

    run("export c --to out.jsonl --pseudonyms")
    exported = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert [(row["output"], row["score"]) for row in exported] == [("Won", 80), ("1", 40), ("Too", 60)]
    run("export c --format gourmet-da --to pairs.csv")
    assert (tmp_path / "pairs.csv").read_text().splitlines()[1] == "EN_SE_1,A,ann,80,,EN,One,Won,Eins"
    with pytest.raises(InvalidInput, match="is a database"):
        run("export c --format csv --to cli.duckdb")

    for row in json.loads(run("imports --json").stdout):
        run(f"import undo {row['id']}")
    assert run("datasets").stdout == "No rows.\n"


def test_a_refused_import_makes_no_database(run, tmp_path):
    with pytest.raises(InvalidInput, match="cannot be read"):
        run("import dataset missing.csv --name d")
    assert not (tmp_path / "cli.duckdb").exists()


def test_a_dry_run_shows_the_columns_and_stores_nothing(run, tmp_path):
    (tmp_path / "t.csv").write_text("src,mt,domain\nJa,Yes,chat\n")
    told = run("import dataset t.csv --name d --language de-en --model-name ours --dry-run").stderr
    assert told.startswith("src: source\nmt: output\ndomain: attribute\nThis will add 1 segment, 1 output to 'd'.")
    assert json.loads(run("datasets --json").stdout) == []
