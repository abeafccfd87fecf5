"""What every preset of every protocol must do. A new protocol's folder is picked up with no edit here."""

import json
import math
import pickle
from pathlib import Path
from random import Random

import pytest

from evalcore import Project, protocols
from evalcore.errors import InvalidInput
from evalcore.protocols.settings import parse
from evalcore.store.records import load_items
from tests.support import add_dataset, evaluator_id, finish, frame, rows

MODELS = {"alpha", "beta"}
VIEWS = {
    "error": "errors",
    "rating": "ratings",
    "gap": "gaps",
    "edit": "edits",
    "rank": "rankings",
    "choice": "choices",
    "comment": "comments",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("contract") / "test.duckdb") as opened:
        add_dataset(opened, segments=20)
        yield opened


@pytest.fixture(scope="module", params=protocols.preset_names())
def campaign(request, project):
    """A finished campaign, named after its preset, and what one evaluator's browser was sent for it."""
    name = request.param
    people = [f"{name} {number}" for number in range(9 if protocols.from_preset(name).once_per_segment else 2)]
    project.create_campaign(name, ["news"], name, people, {"segments": 12, "qualification": 0})
    sent = project.next_tasks(evaluator_id(project, name, people[0]))
    finish(project, name, {"alpha": 0.9, "beta": 0.4, None: 0.2})
    return name, sent


def screens(project, name):
    query = """SELECT DISTINCT a.item_ids FROM assignments a JOIN campaigns c ON c.id = a.campaign_id
               WHERE c.name = ? AND len(a.item_ids) > 0 ORDER BY 1 LIMIT 12"""
    shown = [ids for (ids,) in rows(project, query, name)]
    with project.store.read() as db:
        items = load_items(db, [id_ for ids in shown for id_ in ids])
    return [[items[id_] for id_ in ids] for ids in shown]


@pytest.mark.parametrize("preset", protocols.preset_names())
def test_a_preset_is_complete_and_survives_storage(preset):
    protocol = protocols.from_preset(preset)
    settings = protocol.settings
    assert settings.title and settings.summary and settings.instructions and protocol.label
    assert "export default function mount" in (Path(protocols.FOLDER) / protocol.name / "form.js").read_text()
    stored = protocols.bind(protocol.name, json.loads(settings.model_dump_json()))
    assert stored.settings.model_dump() == settings.model_dump()
    assert pickle.loads(pickle.dumps(protocol)).scheme() == stored.scheme()
    assert stored.conflict(protocol, protocol.error_types()) is None
    names = [measure.name for measure in protocol.measures()]
    assert names and len(set(names)) == len(names)


def test_the_plan_covers_every_model_and_is_finished(project, campaign):
    name, _ = campaign
    work = frame(project, "SELECT * FROM workload WHERE campaign = ? AND purpose = 'test'", name)
    assert work.groupby("segment")["model"].agg(lambda models: set(models) >= MODELS).tolist() == [True] * 12
    assert set(work["state"]) == {"done"}
    if project.protocol(name).once_per_segment:
        assert not work.duplicated(["evaluator", "segment"]).any()


def test_the_browser_is_sent_no_model_and_no_key(project, campaign):
    name, sent = campaign
    assert sent["tasks"]
    assert not any(model in json.dumps(sent) for model in MODELS)
    protocol = project.protocol(name)
    for items in screens(project, name):
        shown = json.dumps(protocol.show(items))
        assert not any(json.dumps(key) in shown for item in items for key in item.setup.get("keys", ()))
        assert protocol.settings.show_reference or items[0].references[0] not in shown


def test_a_stored_answer_can_be_sent_again_and_scores_the_same(project, campaign):
    protocol = project.protocol(campaign[0])
    read = {measure.parts for measure in protocol.measures()}
    scored = set()
    for items in screens(project, campaign[0]):
        stored = list(protocol.check(items, protocol.simulate(items, [0.3] * len(items), Random(0))))
        again = protocol.check(items, [protocol.answer_type.model_validate_json(a.model_dump_json()) for a in stored])
        assert list(again) == stored
        for item, first, second in zip(items, stored, again, strict=True):
            parts = list(protocol.score(item, first))
            assert parts and parts == list(protocol.score(item, second))
            assert all(math.isfinite(part.numerator) and part.denominator >= 0 for part in parts)
            assert {part.error_type for part in parts} <= {None, *protocol.error_types()}
            assert {part.severity for part in parts} <= {None, *protocol.weights()}
            scored |= {part.measure for part in parts}
    assert read <= scored


@pytest.mark.parametrize("preset", protocols.preset_names())
@pytest.mark.parametrize("answer", [{}, {"unknown": 1}, None])
def test_an_empty_or_foreign_answer_is_refused(preset, answer):
    with pytest.raises(InvalidInput):
        parse(protocols.from_preset(preset).answer_type, answer, "Refused")


def test_reports_agree_with_sql_and_put_the_better_model_first(project, campaign):
    name, _ = campaign
    measures = project.protocol(name).measures()
    for measure in measures:
        scores = project.report(name, by=["model"], measure=measure.name).set_index("model")["score"]
        assert scores[sorted(MODELS)].notna().all()
        if measure == measures[0]:
            assert (scores["alpha"] > scores["beta"]) == measure.higher_is_better
        if not measure.standardised and not measure.error_group and not project.protocol(name).settings.repeat_share:
            query = """SELECT sum(numerator) / sum(denominator) FROM parts
                       WHERE campaign = ? AND measure = ? AND model = 'beta' AND counted"""
            assert scores["beta"] == pytest.approx(
                measure.offset + measure.scale * rows(project, query, name, measure.parts)[0][0]
            )


def test_every_part_is_in_its_view(project, campaign):
    name, _ = campaign
    kinds = dict(rows(project, "SELECT kind, count(*) FROM parts WHERE campaign = ? GROUP BY ALL", name))
    assert kinds
    for kind, view in VIEWS.items():
        assert len(frame(project, f"SELECT * FROM {view} WHERE campaign = ?", name)) == kinds.get(kind, 0)


def test_findings_cope_with_any_filter(project, campaign):
    name, _ = campaign
    segment = project.filter_choices(name, "segment")[0]
    for where in ({}, {"model": "beta"}, {"segment": segment}):
        for finding in project.findings(name, where):
            assert finding.title and finding.explanation and not finding.table.empty
