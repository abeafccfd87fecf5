from evalcore import demo, protocols
from tests.support import evaluator_id, rows


def test_the_demo_has_results_and_work_left_for_every_protocol(project):
    link = demo.prepare(project)
    campaigns = project.campaigns()
    assert set(campaigns["protocol"]) == {protocols.from_preset(name).name for name in protocols.preset_names()}
    assert rows(project, "SELECT DISTINCT origin FROM judgments WHERE own") == [("simulated",)]
    for name in campaigns["campaign"][campaigns["state"] == "open"]:
        assert link in set(project.links(name)["link"])
        assert project.report(name, ["model"])["low"].notna().all()
        assert project.next_tasks(evaluator_id(project, name, "You"))["tasks"]
    gates = [project.gate(f"Release 1.{number}") for number in (1, 2, 3)]
    assert [gate.attrs["outcome"] for gate in gates] == ["pass", "pass", "fail"]
    assert gates[2]["language"][gates[2]["outcome"] != "pass"].tolist() == ["ar-en"]
    assert demo.prepare(project) == link
