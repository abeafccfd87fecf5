from io import BytesIO

import pandas as pd
import pytest
from typer.testing import CliRunner

from evalcore.cli import app
from evalcore.errors import InvalidInput
from tests.campaigns.reviewing import AFTER, BEFORE, DECISIONS, add_texts, answer, error, review


def test_a_critical_error_fails_until_it_is_adjudicated(project):
    review(project, pass_mark=60, critical_fails=True)
    card = project.scorecard("c")
    row = card.table.iloc[0]
    assert row[["words", "minor_errors", "major_errors", "critical_errors", "penalty"]].tolist() == [
        50,
        1.5,
        1,
        0.5,
        19,
    ]
    assert (row["per_1000"], row["score"]) == pytest.approx((380, BEFORE))
    assert (card.outcome, card.verdict) == ("fail", "vendor fails with a score of 62.00, and has a Critical error.")
    assert project.scorecard("c", "document").table["result"].tolist() == ["fail", "pass"]
    assert card.errors["penalty"].sum() == 19

    project.adjudicate("c", "s1", DECISIONS)
    outcomes = [project.scorecard("c", pass_mark=mark).outcome for mark in (None, AFTER, AFTER + 0.001)]
    assert outcomes == ["pass", "pass", "fail"]
    assert project.scorecard("c", originals=True).outcome == "fail"
    sheets = pd.read_excel(BytesIO(project.scorecard_file("c").data), None, header=None, engine="calamine")
    shown = dict(zip(*sheets["Scorecard"].iloc[3:5].to_numpy(), strict=True))
    assert (shown["Score"], shown["Result"]) == (pytest.approx(AFTER), "pass")
    listed = sheets["Errors"].set_axis(sheets["Errors"].iloc[0], axis=1)[1:]
    assert listed["Points that count"].sum() == shown["Penalty points"] == 8.5
    assert listed["Correction"].dropna().tolist() == ["vier"]
    with pytest.raises(InvalidInput, match="every error"):
        project.scorecard("c", where={"severity": "Minor"})


def test_nothing_passes_for_good_before_the_work_is_done(project):
    add_texts(project)
    project.create_campaign("c", ["ui"], "mqm-core", ["Ana", "Bo"], {"pass_mark": 99})
    assert project.scorecard("c").verdict == "Nothing has been judged yet."
    answer(project, "Ana", lambda _: {"errors": []})
    card = project.scorecard("c")
    assert (card.outcome, card.table["result"].item()) == ("undecided", "pass so far")


def test_a_penalty_passes_below_its_mark_and_rounding_hides_no_fail(project):
    add_texts(project)
    project.create_campaign("c", ["ui"], "mqm-wmt21", ["Ana"], {"pass_mark": 0.2})
    answer(project, "Ana", lambda segment: {"errors": [error("eins", severity="Minor")] * (segment == "s1")})
    assert [project.scorecard("c", pass_mark=mark).outcome for mark in (None, 0.19)] == ["pass", "fail"]
    kinds = project.protocol("c").settings.model_dump()["error_types"]
    project.update_settings("c", {"error_types": [kind | {"weight": 1.01} for kind in kinds]})
    assert project.scorecard("c").verdict == "vendor fails with a score of 0.202."


def test_the_commands(project, tmp_path):
    review(project, pass_mark=80)
    project.close()

    def run(*words):
        return CliRunner().invoke(app, ["--db", str(project.path), *words])

    assert run("scorecard", "c", "--check").exit_code == 3
    assert "Offensive" in run("adjudication", "show", "c", "s1").output
    decided = run(
        "adjudication", "decide", "c", "s1", "--accept", "2", "--reject", "3", "--change", "4.severity=Minor",
        "--add", "text=fünf", "--add", "type=Wrong term", "--add", "severity=Minor", "--reason", "Checked",
    )  # fmt: skip
    assert "counts as mqm 20." in decided.output
    assert run("scorecard", "c", "--check", "--to", str(tmp_path / "card.xlsx")).exit_code == 0
    assert "62.0" in run("report", "c", "--originals").output
    assert "s2" in run("adjudication", "queue", "c").output
    assert "Checked" in run("adjudication", "list", "c", "--csv").output
    assert run("adjudication", "undo", "c", "s1").exit_code == 0
