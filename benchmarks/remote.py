"""What the JSON API adds to a call: in the process, beside the server and with a token, all on this machine."""

import os
import subprocess
from functools import partial
from uuid import uuid4

from benchmarks import rounds
from benchmarks.timing import median_of, table
from evalcore import Project
from tests.serving import EVALCORE, Server


def _timed(project, size, upload, scratch):
    calls = {
        "list the campaigns": (21, project.campaigns),
        "ranking, unchanged data": (5, lambda: project.ranking(rounds.CAMPAIGN)),
        "every judgment as a frame": (3, lambda: project.judgment_table(rounds.CAMPAIGN)),
        "backup": (3, lambda: project.backup(scratch / f"{uuid4()}.duckdb")),
        "import as many outputs": (1, lambda: project.import_dataset(upload, str(uuid4()), "de-en")),
    }
    project.ranking(rounds.CAMPAIGN)
    return {(size, name): median_of(times, call) for name, (times, call) in calls.items()}


def run(options):
    ways = {"in process": {}, "beside the server": {}, "with a token": {}}
    for size in options.sizes:
        upload = options.scratch / "outputs.csv"
        rounds.texts(size // 10, 10).to_csv(upload, index=False)
        for way, found in ways.items():
            server = Server(rounds.built(options, rounds.USUAL, size))
            with Project(server.path) as project:
                token = project.create_token("benchmark", "manager")
                if way == "in process":
                    found |= _timed(project, size, upload, options.scratch)
            is_remote = way == "with a token"
            command = [
                EVALCORE,
                "campaign",
                "list",
                *(("--server", server.url) if is_remote else ("--db", server.path)),
            ]
            listing = partial(
                subprocess.run, command, env=os.environ | {"EVALCORE_TOKEN": token}, capture_output=True, check=True
            )
            if way == "in process":
                found[size, "`evalcore campaign list`"] = median_of(3, listing)
                continue
            with server, Project(server.url, token=token) if is_remote else server.project() as project:
                found |= _timed(project, size, upload, options.scratch)
                found[size, "`evalcore campaign list`"] = median_of(3, listing)
    rows = [(*key, *(found[key] for found in ways.values())) for key in ways["in process"]]
    table("The JSON API (ms)", rows, ["judgments", "call", *ways])
