"""One evaluator's skips cannot drain a round."""

from tests.campaigns.test_crossings import skip, work
from tests.campaigns.test_submitting import first, rating, start, statuses


def test_after_five_skips_each_further_one_takes_ten_answers(project):
    ana, _ = start(project, segments=20, can_abandon=True)
    for _ in range(5):
        skip(project, "Ana")
    assert not project.next_tasks(ana)["campaign"]["can_abandon"]
    task = first(project, ana)
    assert statuses(project.submit(ana, [rating(task, answers=[], abandon=True)])) == ["late"]
    assert (first(project, ana), len(project.exclusions("c"))) == (task, 5)
    work(project, "Ana", screens=10)
    skip(project, "Ana")
    assert not project.next_tasks(ana)["campaign"]["can_abandon"]


def test_a_late_skip_leaves_the_task_with_its_new_evaluator(project):
    ana, _ = start(project, segments=2, can_abandon=True, judgments_per_item=1)
    task = first(project, ana)
    project.reassign("c", "Ana")
    assert statuses(project.submit(ana, [rating(task, answers=[], abandon=True)])) == ["late"]
    assert work(project, "Bo") == 2
