"""Document context, for the protocols that judge a segment among its neighbours."""

import pytest

from tests.support import add_dataset, evaluator_id, frame


@pytest.mark.parametrize("preset", ["mqm-wmt21", "esa", "da", "pe"])
def test_a_document_stays_with_one_evaluator_in_order_beside_the_same_models_neighbours(project, preset):
    add_dataset(project, segments=12, documents=3)
    project.create_campaign("c", ["news"], preset, ["A", "B", "C"], {"context": 2, "judgments_per_item": 1})
    query = """SELECT w.evaluator, w.position, coalesce(w.model, '') AS model, s.document, w.segment[2:]::INT AS number
               FROM workload w JOIN segments s ON s.name = w.segment ORDER BY w.evaluator, w.position"""
    work = frame(project, query)
    for _, run in work.groupby(["document", "model"]):
        assert run["evaluator"].nunique() == 1
        assert run["number"].diff().tolist()[1:] == run["position"].diff().tolist()[1:] == [1, 1, 1]

    outputs = frame(project, "SELECT model, segment[2:]::INT AS number, output FROM outputs")
    known = {output: (model, number) for model, number, output in outputs.itertuples(index=False)}
    tasks = project.next_tasks(evaluator_id(project, "c", "A"))["tasks"]
    assert tasks
    for task in tasks:
        for shown, around in zip(task["content"]["outputs"], task["context"], strict=True):
            neighbours = [neighbour["output"] for neighbour in around["before"] + around["after"]]
            if not shown["text"]:  # from scratch, where a model's text would be a crib
                assert not any(neighbours)
                continue
            model, number = known[shown["text"]]
            near = [n for n in range(number - 2, number + 3) if n != number and (n - 1) // 4 == (number - 1) // 4]
            assert [known[neighbour["text"]] for neighbour in neighbours] == [(model, n) for n in near]
