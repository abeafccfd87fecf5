"""`Project("https://…")`, `evalcore --server` and plain JSON, against a real server."""

import base64
import json
from contextlib import ExitStack
from datetime import timedelta
from io import BytesIO

import duckdb
import pandas as pd
import pytest

from evalcore import EvalcoreError, Project
from evalcore.api import client, limits, parameters
from evalcore.api.arguments import Arguments
from evalcore.api.operations import OPERATIONS
from evalcore.api.values import Encoder, line, tagged
from evalcore.cli import app
from evalcore.errors import InvalidInput, NotAllowed, NotFound, StorageFailure
from evalcore.people import tokens
from evalcore.store.operation import action
from evalcore.web import remote as rates
from tests.api import examples
from tests.api.world import post
from tests.serving import free_port
from tests.support import rows, table


def test_every_reading_operation_gives_remotely_what_it_gives_beside_the_file(server_under_base_path, copied, world):
    def answer(project, name, arguments):
        try:
            result = getattr(project, name)(**arguments)
        except EvalcoreError as error:
            return type(error), str(error)
        return type(result), Encoder(stream=False)(result)

    # These depend on the clock or on the server's address, or write a file.
    varying = ("link", "backup", "snapshot", "progress", "tokens", "html_report", "next_tasks")
    with Project(server_under_base_path.url, token=world.tokens["manager"]) as remote:
        for name, found in OPERATIONS.items():
            if "manager" in found.who.roles and not isinstance(found, action) and not found.writes:
                arguments = examples.required(found, evaluator_id=world.ids["Bo"])
                there, here = answer(remote, name, arguments), answer(copied, name, arguments)
                assert there[0] is here[0], (name, there)
                assert there == here or any(word in name for word in varying), name


def test_every_operation_can_read_its_arguments(tmp_path):
    for name, found in OPERATIONS.items():
        encoder, given = Encoder(stream=True), examples.required(found)
        if not found.writes:
            body = BytesIO(line(encoder(given)) + b"".join(encoder.following()))
            with ExitStack() as cleanup:
                read = Arguments(found, body, tmp_path / "a", cleanup, owner=True).read(stream=True)
            assert read.keys() == given.keys(), name


def test_a_round_is_run_from_afar_with_files_progress_and_sql(remote, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table().to_csv("wörter.csv", index=False)
    (tmp_path / "gamma.txt").write_text("".join(f"Line {number}\n" for number in range(12)))
    reports = []
    done = remote.import_dataset("wörter.csv", "afar", "de-en", progress=lambda *report: reports.append(report))
    assert (done.file, done.datasets, bool(reports)) == ("wörter.csv", ["afar"], True)
    remote.import_dataset(None, "lines", "de-en", source="gamma.txt", models={"gamma": "gamma.txt"})
    remote.import_frame(table(), "framed", "de-en")
    plan = remote.create_campaign("afar", ["afar"], "da", ("Di", "Ed"), {"feedback": True})
    assert plan.judgments > 0
    assert isinstance(plan.shares, pd.DataFrame)
    found = remote.sql("SELECT [1, NULL] AS l, 2::HUGEINT << 70 AS big, DATE '2026-01-02' AS d, NULL::INT AS n")
    assert found.iloc[0].tolist()[:2] == [[1, None], 2**71]
    assert (str(found["n"].dtype), found.attrs) == ("int32[pyarrow]", {"json": []})
    assert remote.ranking("pilot").attrs["verdict"]
    assert remote.export("pilot").data.count(b"\n") > 10
    for _ in range(2):
        assert remote.export_to("pilot", tmp_path, "csv", overwrite=True) == tmp_path / "pilot.csv"
    assert (tmp_path / "pilot.csv").read_bytes() == remote.export("pilot").data
    assert remote.audit_log()["who"][0] == "pipeline (API token)"
    assert not list(server.path.parent.glob(".*partial*"))


def test_backups_and_snapshots_are_downloaded_and_never_replace_a_file_unasked(remote, tmp_path):
    snapshot = remote.snapshot(str(tmp_path / "notebook.duckdb"))
    with duckdb.connect(snapshot, read_only=True) as db:
        assert db.sql("SELECT count(*) FROM ratings").fetchall()[0][0] >= 2
    with pytest.raises(InvalidInput, match="already exists"):
        remote.backup(snapshot)
    backup = remote.backup(tmp_path)
    assert (backup.parent, backup.stat().st_mode & 0o777) == (tmp_path, 0o600)
    with Project(tmp_path / "restored.duckdb") as project:
        project.restore(backup)
        assert "pilot" in set(project.campaigns()["campaign"])
    with pytest.raises(NotAllowed, match="own machine"):
        remote.restore(backup)


def file(name, text="x"):
    return tagged("file", name=name, data=tagged("bytes", base64=base64.b64encode(text.encode()).decode()))


def test_no_parameter_lets_a_remote_caller_name_a_file_on_the_server(server, world, tmp_path):
    private = tmp_path / "private.csv"
    table().to_csv(private, index=False)
    before, tried = private.read_bytes(), 0
    for name, found in OPERATIONS.items():
        for parameter in parameters.paths(found):
            others = Encoder(stream=False)({k: v for k, v in examples.required(found).items() if k != parameter})
            statuses = set()
            for path in (str(private), tagged("path", value=str(private))):
                for shape in (path, [path], {"model": path}):
                    arguments = {parameter: shape} | others
                    statuses.add(post(server, world.tokens["manager"], name, json=arguments).status_code)
            assert statuses - {400} == {403}, (name, parameter)
            tried += 1
    assert tried >= 8
    for escaping in ("../up.csv", str(tmp_path / "new.csv"), "..", "", "a\0b"):
        for sent in (
            file(escaping),
            tagged("folder", name="f", files=[file(escaping)]),
            tagged("download", name=escaping),
        ):
            reply = post(server, world.tokens["manager"], "import_dataset", json={"file": sent, "name": "n"})
            assert "cannot be the name of a file" in reply.json()["error"]
    assert (list(tmp_path.iterdir()), private.read_bytes()) == ([private], before)


def test_a_folder_arrives_whole_without_its_hidden_files(tmp_path):
    for name in ("set/a.txt", "set/deep/er/b.txt", "set/.env", "set/.git/config"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    encoder = Encoder(stream=True, path=client._upload)
    body = BytesIO(line(encoder({"file": tmp_path / "set", "name": "n"})) + b"".join(encoder.following()))
    with ExitStack() as cleanup:
        folder = Arguments(OPERATIONS["import_dataset"], body, tmp_path / "a", cleanup, owner=False).read(stream=True)[
            "file"
        ]
        assert sorted(each.read_text() for each in folder.rglob("*") if each.is_file()) == [
            "set/a.txt",
            "set/deep/er/b.txt",
        ]
        assert (folder.name, (folder / "deep/er/b.txt").is_file()) == ("set", True)
    assert not folder.exists()


def test_plain_json_is_enough_for_any_client(server, world):
    token = world.tokens["manager"]
    sent = {"file": file("plain.csv", table(2).to_csv(index=False)), "name": "plain", "language": "de-en"}
    assert post(server, token, "import_dataset", json=sent).json()["result"]["fields"]["datasets"] == ["plain"]
    result = post(server, token, "ranking", json={"campaign": "pilot"}).json()["result"]
    assert [row[result["columns"].index("model")] for row in result["rows"]] == ["alpha", "beta"]
    assert result["attrs"]["verdict"]


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ('{"campaign": "nothing"}', 404, "no campaign 'nothing'"),
        ("{}", 400, "missing a required argument: 'campaign'"),
        ('{"campaign": "pilot", "discards": "perhaps"}', 400, "'discards' cannot be used"),
        ('{"campaign": {"$type": "object", "name": "os.system"}}', 400, "not written as the API expects"),
        ('{"campaign": {"$type": "protocol"}}', 400, "cannot be used here"),
        ('{"campaign": {"$type": "bytes", "size": 9000000000}}', 400, "ended before"),
        (json.dumps({"campaign": file("a")}), 400, "takes no file"),
        ('{"campaign": ' + "[" * 50 + "]" * 50 + "}", 400, "nested at most"),
        ("[" * 100_000, 400, "one JSON object"),
        (" " * (limits.JSON_BYTES + 1), 413, "at most 16 MB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_call_gets_its_cause(server, world, body, status, words):
    reply = post(server, world.tokens["viewer"], "report", content=body)
    assert (reply.status_code, words in reply.json()["error"]) == (status, True), reply.text


def test_errors_keep_their_class_and_attributes(remote, copied):
    failures = []
    for project in (remote, copied):
        with pytest.raises(InvalidInput) as raised:
            project.plan_campaign(["SECRETdata"], "da", 2, {"segments": 500})
        failures.append((type(raised.value), str(raised.value), vars(raised.value)))
    assert failures[0] == failures[1]
    assert failures[0][2]
    with pytest.raises(NotFound, match="no file or folder"):
        remote.import_dataset("not here.csv", "n")


def test_a_token_over_its_rate_is_told_when_to_return_and_holds_up_no_other(remote, server, world):
    token = remote.create_token("hasty")
    with server.client(headers={"Authorization": f"Bearer {token}"}) as hasty:
        replies = (hasty.post("/api/v1/nothing") for _ in range(10 * rates.CALLS.amount))
        refused = next(reply for reply in replies if reply.status_code == 429)
    assert 1 <= int(refused.headers["retry-after"]) <= rates.CALLS.multiples
    assert len(remote.campaigns())


def test_the_command_line_makes_uses_and_revokes_a_token(server, world, capsys, monkeypatch):
    def run(*words):
        app(list(words), standalone_mode=False)
        return capsys.readouterr().out.strip()

    token = run("token", "create", "notebook", "--campaign", "pilot", "--db", str(server.path))
    monkeypatch.setenv("EVALCORE_TOKEN", token)
    for words in (["--server", server.url, "campaign", "list"], ["campaign", "list", f"--server={server.url}/"]):
        assert [row["campaign"] for row in json.loads(run(*words, "--json"))] == ["pilot"]
    monkeypatch.setenv("EVALCORE_SERVER", server.url)
    monkeypatch.delenv("EVALCORE_DB", raising=False)
    with pytest.raises(NotAllowed, match="Only a manager"):
        run("sql", "SELECT 1")
    run("token", "revoke", "Notebook", "--db", str(server.path))
    with pytest.raises(NotAllowed, match="revoked"):
        run("campaign", "list")
    with pytest.raises(InvalidInput, match="one of --server and --db"):
        run("--server", server.url, "datasets", "--db", "a.duckdb")
    monkeypatch.setenv("EVALCORE_DB", "a.duckdb")
    with pytest.raises(InvalidInput, match="Both EVALCORE_SERVER and EVALCORE_DB"):
        run("datasets")


def test_a_wrong_address_is_explained_and_a_token_is_never_sent_in_the_clear(server, world, monkeypatch):
    token = world.tokens["viewer"]
    # The first two are refused before any connection is made.
    for address, words in (("http://example.org", "unencrypted"), (f"{server.url}/signin#abc", "address alone")):
        with pytest.raises(InvalidInput, match=words):
            Project(address, token=token)
    with pytest.raises(EvalcoreError, match="sub-path"), Project(f"{server.url}/results", token=token) as project:
        project.campaigns()
    with (
        pytest.raises(StorageFailure, match="cannot be reached"),
        Project(f"http://127.0.0.1:{free_port()}", token=token) as project,
    ):
        project.campaigns()
    monkeypatch.delenv("EVALCORE_TOKEN", raising=False)
    with pytest.raises(NotAllowed, match="Set EVALCORE_TOKEN"):
        Project(server.url)


@pytest.mark.parametrize(
    "ending", ["revoke_token", "remove_member", "reissue_member_link", "demote", "expire", "restore"]
)
def test_a_token_and_those_made_with_it_end_with_their_makers_rights(copied, world, ending, monkeypatch, tmp_path):
    token = copied.acting_as(world.cookies["manager"]).create_token("Mia's", "manager", days=1)
    script = copied.acting_with(token)
    offspring = copied.acting_with(script.create_token("second", days=1))
    assert len(offspring.campaigns()) == 2
    assert token not in str(rows(copied, "FROM api_tokens") + rows(copied, "FROM audit"))
    if ending == "expire":
        later = tokens.now() + timedelta(hours=25)
        monkeypatch.setattr(tokens, "now", lambda: later)
    elif ending == "demote":
        copied.set_role("Mia", "viewer")
        copied.set_role("Mia", "manager")
    elif ending in ("revoke_token", "restore"):
        backup = copied.backup(tmp_path / "before.duckdb")
        copied.revoke_token("Mia's")
        if ending == "restore":
            copied.restore(backup, overwrite=True)
    else:
        getattr(copied, ending)("Mia")
    for ended in (script, offspring):
        with pytest.raises(NotAllowed, match="revoked"):
            ended.campaigns()
    assert list(copied.tokens()["name"]) == ["client", "dashboard", "pipeline"]


def test_a_token_needs_a_sound_name_role_and_limit(copied):
    for arguments, words in (
        ((" ",), "Give the token a name"),
        (("PIPELINE",), "already a token"),
        (("a", "owner"), "no role"),
        (("a", "manager", ["pilot"]), "Only a viewer"),
        (("a", "viewer", ["nothing"]), "no campaign"),
        (("a", "viewer", None, -1), "from 1 to"),
    ):
        with pytest.raises(EvalcoreError, match=words):
            copied.create_token(*arguments)
