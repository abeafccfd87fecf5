"""What a newcomer meets with ordinary files: numbered rows, a spare sheet, a reference among the models."""

import io
from statistics import NormalDist

import pytest
import xlsxwriter
from typer.testing import CliRunner

from evalcore.cli import app
from evalcore.errors import InvalidInput
from evalcore.formats.source import Upload
from tests.campaigns.sharing import release
from tests.reports.judged import bring, crossed, ratings
from tests.support import add_dataset, finish, table


def test_row_numbers_are_no_attribute_and_an_empty_sheet_is_not_mentioned(project):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet, _ = book.add_worksheet(), book.add_worksheet()
        sheet.write_row(0, 0, ["No.", "words", "source", "output"])
        for number, row in enumerate(table(12, ["a"]).itertuples(), 1):
            sheet.write_row(number, 0, [number, number, row.source, row.output])
    notes = " ".join(project.import_dataset(Upload("test.xlsx", file.getvalue()), "news", "de-en").notes)
    assert "left out: No." in notes and "filters: words." in notes and "sheets" not in notes


def test_lines_given_as_a_table_name_the_option_for_lines(project):
    with pytest.raises(InvalidInput, match="--model NAME=FILE"):
        project.import_dataset(Upload("v2.txt", b'One, two\n"Three," he said, "four\nFive, six\n'), "news", "de-en")


def test_a_filter_leaves_out_and_the_gate_writes_its_verdict(project, tmp_path):
    bring(project, crossed({"a": 80, "b": 60, "c": 40}, 12, ["ann"]))
    assert project.ranking("c", where={"model!": "A"})["model"].tolist() == ["b", "c"]
    assert project.report("c", where={"model!": "a", "model": ["a", "c"]})["model"].tolist() == ["c"]
    with pytest.raises(InvalidInput, match="every model"):
        project.report("c", where={"model!": ["a", "b", "c"]})
    assert "vs 3. c" in project.html_report("c")
    summary = tmp_path / "gate.md"
    line = ["gate", "c", "--candidate", "c", "--baseline", "a", "--to", str(summary), "--db", str(project.path)]
    assert CliRunner().invoke(app, line).exit_code == 3
    assert summary.read_text().startswith("Fail: c is worse than a")


def test_a_replay_says_when_a_model_is_the_reference(project):
    texts = table(6, ["a", "b", "human"])
    texts.loc[texts["model"] == "human", "output"] = texts["reference"]
    project.import_frame(texts, "news", "de-en")
    project.create_campaign("one", ["news"], "da", ["Ann"])
    finish(project, "one")
    assert "model!=human" in " ".join(project.replay("one", 9, 2).attrs["notes"])
    assert "reference" not in " ".join(project.replay("one", 9, 2, where={"model!": "human"}).attrs["notes"])


def test_a_next_round_says_what_the_last_has_yet_to_judge(project):
    add_dataset(project, segments=6, models=["v1"])
    project.create_campaign("one", ["news"], "da", ["Ann"])
    project.import_frame(release(table(6, ["v1"]), "v1", "v2", ["s1"]), "news", "de-en")
    assert "no judgment to carry over for 5 unchanged segments" in project.plan_next_round("one").savings[-1]
    finish(project, "one")
    assert "no judgment" not in " ".join(project.plan_next_round("one").savings)


def test_the_work_still_needed_starts_from_the_test_that_was_not_passed(project):
    gaps = [7, 8, -3, 6, -2, 10, 5, -4, 3, 4, -1]  # two standard errors from zero, but in few segments
    bring(project, ratings((f"s{n}", m, "ann", 50 + gap * (m == "a")) for n, gap in enumerate(gaps) for m in "ab"))
    p, (more,) = project.head_to_head("c")["p"].item(), project.stopping("c")["more_segments"]
    assert p > 0.05 and more >= 11 * ((1.96 / NormalDist().inv_cdf(1 - p / 2)) ** 2 - 1)
