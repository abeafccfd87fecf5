"""Writes the fixtures of format 1. Run it with the Python of an install of commit e36d5e4, never with today's code."""

import json
import lzma
import sys
import tempfile
from pathlib import Path

import pandas as pd

from evalcore import Project, demo
from evalcore.demo.simulation import simulate
from evalcore.formats.source import Upload

NEWS = "News, Chinese to English"


def fill(project):
    """The demo's open round of each protocol, then a pool, a crowd, a closed round and an import."""
    demo.prepare(project)
    project.create_campaign("Pool", [NEWS], "da", ["Ana", "Ben", "Cai"], {"assignment": "pool"})
    crowd = {"assignment": "pool", "join_limit": 5, "work_limit": 6, "completion_code": "C0DE"}
    project.create_campaign("Crowd", [NEWS], "da-wmt", [], crowd)
    project.create_campaign("Closed", [NEWS], "esa", ["Ana", "Ben"], {"segments": 12, "resample": "document"})
    project.join(project.follow_open_link(project.open_link("Crowd").partition("#")[2])[0], "worker-1")
    work = [("Pool", "Ana", 25), ("Pool", "Ben", 9), ("Crowd", "worker-1", 3)]
    for campaign, name, screens in [*work, ("Closed", "Ana", None), ("Closed", "Ben", None)]:
        simulate(project.store, campaign, name, lambda model, rng: 0.7, screens=screens)
    project.set_state("Closed", "closed")
    project.exclude("Rating (DA)", "Too strict", evaluator="Simulated Bo")
    project.revoke_link("Pool", "Cai")

    rows = [(s, m, "Ana", 40 + s + 9 * n, f"{m} {s}", f"source {s}") for s in range(12) for n, m in enumerate("ab")]
    table = pd.DataFrame(rows, columns=["segment", "model", "evaluator", "score", "output", "source"])
    project.import_judgments(Upload("ratings.csv", table.to_csv(index=False).encode()), "Imported", language="de-en")
    scores = table[["segment", "model"]].assign(MetricX=100 - table["score"])
    project.import_scores(Upload("scores.csv", scores.to_csv(index=False).encode()), "Imported")
    project.set_model_attribute("parameters", {"Aurora": "7B"})
    project.save_query("Count", "SELECT count(*) FROM judgments")


def records(table):
    return json.loads(table.to_json(orient="records", double_precision=15, date_format="iso"))


def what_it_held(project):
    campaigns = project.campaigns()["campaign"].tolist()
    links = {name: records(project.links(name)[["evaluator", "link"]]) for name in campaigns}
    staff = {"manager": project.manager_link(), "viewer": project.invite("Vera")}
    signed_in = staff | {"evaluator": next(row["link"] for row in links["Pool"] if row["evaluator"] == "Ana")}
    measures = {name: [measure.name for measure in project.protocol(name).measures()] for name in campaigns}
    with project.store.read() as db:
        judgments = records(db.frame("SELECT * FROM judgments ORDER BY judgment"))
    return {
        "judgments": judgments,
        "scores": {
            name: records(
                project.report(name, "model,dataset", measures[name])[["model", "dataset", "measure", "score"]]
            )
            for name in campaigns
        },
        "links": links,
        "staff_links": staff,
        "open_link": project.open_link("Crowd"),
        "cookies": {role: project.sign_in(link.partition("#")[2])[0] for role, link in signed_in.items()},
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch, Project(Path(scratch, "evalcore.duckdb")) as project:
        fill(project)
        held = what_it_held(project)
        backup = project.backup(Path(scratch, "backup.duckdb"))
        (folder / "format_1.duckdb.xz").write_bytes(lzma.compress(backup.read_bytes()))
    (folder / "format_1.json.xz").write_bytes(lzma.compress(json.dumps(held).encode()))
