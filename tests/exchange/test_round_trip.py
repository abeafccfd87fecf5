"""Export, then import, gives the same judgments and scores."""

from itertools import count

import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from evalcore import protocols
from evalcore.exchange import exporting, judging, staging
from evalcore.protocols.tables import tables
from tests.adaptive.rounds import add_texts, work
from tests.exchange.files import RATINGS, file, scores
from tests.support import add_dataset, finish, rows

PIECES = [
    *"=+-@'\",;\t\n\r\\ \u2028\u200d\u202e\ufeff\x0b",
    "None",
    "1.10",
    "_x0041_",
    "<v>",
    "é",
    "e\u0301",
    "👩‍👩‍👧",
    "中文",
    "عربي",
]
awkward = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
names = count()


def stored(project, campaign):
    return rows(
        project,
        """SELECT j.language, j.segment, j.model, j.evaluator, j.purpose, j.control, j.origin, j.counted,
                  round(coalesce((j.answer ->> 'seconds')::DOUBLE, j.seconds), 6),
                  t.source, t.output, regexp_replace(j.answer, ',"origin":("\\w+"|null)', '', 'g'),
                  (SELECT list((measure, numerator, denominator, error_type) ORDER BY measure, numerator, error_type)
                   FROM measures WHERE answer_id = j.answer_id)
           FROM judgment_facts j JOIN item_texts t USING (item_id) JOIN campaigns c ON c.id = j.campaign_id
           WHERE c.name = ? ORDER BY ALL""",
        campaign,
    )


@pytest.mark.parametrize("preset", ["mqm-data-to-text", "da", "gf", "esa", "pe", "pairwise", "ranking", "da-likert"])
@settings(max_examples=4, phases=[Phase.generate])  # each takes a second, so shrinking would take many minutes
@given(st.lists(st.tuples(awkward, awkward), min_size=3, max_size=3))
def test_every_protocol_in_every_format(project, preset, edges):
    name = f"round{next(names)}"
    texts = [f"{before}river bridge{after} market winter{before}" for before, after in edges]
    table = pd.DataFrame(
        {"segment": ["007", "=1"], "source": texts[:2], "reference": texts[1:], "-None": texts[::2], "模型": texts[1:]}
    )
    project.import_frame(table, name, "de-en")
    project.create_campaign(name, [name], preset, ["@Zoë", "NA", "1.10"], {"segments": None, "judgments_per_item": 1})
    finish(project, name, {})
    original = stored(project, name)
    assert original
    for format in ("csv", "xlsx", "jsonl", "parquet"):
        result = project.import_judgments(project.export(name, format), f"{name} {format}")
        assert (result.preset, stored(project, result.campaign)) == (preset, original), format


@pytest.mark.parametrize("preset", ["da", "mqm-wmt21", "pairwise"])
def test_the_size_of_the_batches_changes_nothing(project, monkeypatch, preset):
    add_texts(project, 5, ["alpha", "beta", "gamma"], shared=0.4)
    project.create_campaign("c", ["news"], preset, 2, {"segments": None, "judgments_per_item": 2})
    finish(project, "c")
    whole = project.export("c")
    for module, name in ((exporting, "_PIECE"), (judging, "_BATCH"), (staging, "_CHUNK")):
        monkeypatch.setattr(module, name, 3)
    assert project.export("c") == whole
    project.import_judgments(whole, "copy")
    assert stored(project, "copy") == stored(project, "c")
    query = "SELECT count(*) FROM judgment_facts WHERE own GROUP BY campaign_id"
    assert len({*rows(project, query)}) == 1
    query = "SELECT list(position ORDER BY id) FROM assignments WHERE import_id IS NOT NULL GROUP BY evaluator_id"
    assert all(own == list(range(1, len(own) + 1)) for (own,) in rows(project, query))


def verdicts(project, campaign):
    return project.ranking(campaign).select_dtypes("number").round(6).to_csv()


@pytest.mark.parametrize(("preset", "format"), [("da", "csv"), ("mqm-wmt21", "wmt-mqm")])
def test_an_unfinished_round_is_tested_as_strictly_until_its_rest_is_imported(project, preset, format):
    add_texts(project, 24, ["alpha", "gamma"])
    project.create_campaign("c", ["news"], preset, 1, {"segments": None, "judgments_per_item": 1, "together": True})
    work(project, "c", turns=1, screens=8)
    early = verdicts(project, "c")
    assert "unfinished round" in " ".join(project.import_judgments(project.export("c", format), "copy").notes)
    project.import_judgments(project.export("copy"), "again")
    assert verdicts(project, "copy") == verdicts(project, "again") == early
    work(project, "c")
    rest = project.import_judgments(project.export("c", format), "copy")
    assert len(stored(project, "copy")) == len(stored(project, "c"))
    assert "round_status" not in project.judgment_table("copy")
    project.undo_import(rest.id)
    assert verdicts(project, "copy") == early


def test_undoing_the_import_of_an_unfinished_round_takes_its_status_back(project):
    add_texts(project, 8, ["alpha", "gamma"])
    project.create_campaign("c", ["news"], "da", 1, {"segments": None, "judgments_per_item": 1})
    work(project, "c", turns=1, screens=4)
    plain = "segment,model,evaluator,adequacy,fluency\n1,alpha,{},50,60\n"
    project.import_judgments(file(plain.format("x")), "copy", dataset="news", preset="da")
    part = project.import_judgments(project.export("c"), "copy")
    project.import_judgments(file(plain.format("y")), "copy", dataset="news")
    assert set(project.judgment_table("copy")["round_status"]) == {"unfinished"}
    project.undo_import(part.id)
    assert "round_status" not in project.judgment_table("copy")


def test_an_adaptive_round_stays_one_when_other_judgments_join_its_copy(project):
    add_texts(project, 30)
    project.create_campaign("c", ["news"], "da", 1, {"goal": "best", "stop_when_settled": False, "budget": 70})
    work(project, "c")
    project.import_judgments(project.export("c", "parquet"), "copy")
    assert verdicts(project, "copy") == verdicts(project, "c")
    project.import_judgments(file("segment,model,evaluator,question,score\nmore,alpha,x,fluency,50\n"), "copy")
    assert set(project.judgment_table("copy")["round_status"]) == {"adaptive"}


def test_every_protocol_has_a_table():
    assert set(tables()) >= {protocols.from_preset(preset).name for preset in protocols.preset_names()}


def test_controls_practice_and_calibration_are_marked_and_come_back(project):
    add_dataset(project, segments=14)
    calibration = [{"reference": "Right", "output": "Wrong", "expected": {"da": 10}}]
    project.create_campaign("c", ["news"], "da-wmt", 2, {"practice": 1, "calibration": calibration})
    finish(project, "c")
    assert set(project.judgment_table("c")["purpose"]) == {"test", "control", "practice", "calibration"}
    assert set(project.judgment_table("c", counted_only=True)["control"].dropna()) == {"repeat"}
    project.import_judgments(project.export("c"), "copy")
    assert stored(project, "copy") == stored(project, "c")
    assert scores(project, "copy", "da_z") == pytest.approx(scores(project, "c", "da_z"))


@pytest.mark.parametrize("format", ["csv", "wmt-mqm"])
def test_changed_weights_come_back(project, format):
    add_dataset(project, segments=4)
    severities = [{"name": "Minor", "weight": 2}, {"name": "Major", "weight": 9}]
    project.create_campaign("c", ["news"], "mqm-wmt21", 1, {"severities": severities})
    finish(project, "c")
    project.import_judgments(project.export("c", format), "copy")
    query = "SELECT language, model, text, error_type, penalty FROM errors WHERE campaign = ? ORDER BY ALL"
    assert rows(project, query, "copy") == rows(project, query, "c") != []


def test_marot_gets_ten_cells_on_every_line(project):
    table = 'segment,model,evaluator,source,output,type,severity,span\ns,a,x,"A\tB","<v>one\ntwo",Other,Major,two\n'
    project.import_judgments(file(table), "c", language="de-en")
    header, line = project.export("c", "wmt-mqm").data.decode().splitlines()
    assert header.startswith("system\tdoc\t")
    assert line.split("\t")[:-1] == ["a", "c:de-en", "1", "1", "x", "A B", "‹v›one <v>two</v>", "Other", "Major"]


def test_pseudonyms_are_steady_and_excluded_judgments_stay_out(project):
    project.import_judgments(RATINGS, "c")
    before = project.judgment_table("c", pseudonyms=True)["evaluator"]
    project.exclude("c", evaluator="ann", reason="Careless")
    assert before.nunique() == 2
    assert not {"ann", "bob"} & set(before)
    assert list(project.judgment_table("c", pseudonyms=True)["evaluator"]) == list(before[2:])
