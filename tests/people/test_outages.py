"""A server that stops, or goes back to a backup, costs no worker their work or their code."""

import duckdb
import pytest

from evalcore.campaigns import upkeep
from evalcore.campaigns.assignment import backlog
from tests.campaigns.test_crossings import work
from tests.campaigns.test_revisions import answer
from tests.campaigns.test_submitting import first, rating, start, statuses
from tests.people.test_crowd import Worker, pass_time, publish
from tests.support import add_dataset, evaluator_id, rows


def stay_down(project, minutes):
    pass_time(project, minutes)
    project.store.write(lambda db: db.run(f"UPDATE heartbeat SET beat_at = beat_at - INTERVAL {minutes} MINUTE"))


@pytest.mark.parametrize("restarts", [True, False], ids=["stopped", "asleep or unable to write"])
def test_leases_wait_while_the_server_is_down(project, restarts):
    ana, bo = start(project, segments=4, assignment="pool", judgments_per_item=1)
    upkeep.attend(project.store)
    project.submit(ana, [rating(first(project, ana))])
    pass_time(project, 20)
    stay_down(project, 600)
    if restarts:
        upkeep.attend(project.store)
    assert project.next_tasks(bo)["state"] == "held"
    pass_time(project, 9)
    assert project.next_tasks(bo)["state"] == "held"
    pass_time(project, 2)  # the rest of the half hour, and no more
    assert len(project.next_tasks(bo)["tasks"]) == 3


def test_a_server_with_no_lease_running_leaves_its_database_alone(project):
    start(project, assignment="pool")
    upkeep.attend(project.store)
    stay_down(project, 600)
    version = project.store.version
    upkeep.attend(project.store)
    assert project.store.version == version


@pytest.mark.parametrize("restarts", [True, False])
def test_who_was_at_work_when_the_server_stopped_is_paid_if_the_round_then_closes(project, arrive, restarts):
    study = publish(project, places=2, segments=30)
    upkeep.attend(project.store)
    idle = arrive(study)
    idle.answer(1)
    pass_time(project, 40)
    busy = arrive(study)
    busy.answer(1)
    waiting = busy.look()["tasks"][:1]
    stay_down(project, 600)
    if restarts:
        upkeep.attend(project.store)
    project.set_state("c", "closed")
    busy.send(waiting)
    assert (busy.finish(), idle.finish()) == (("closed", "DONE"), ("dropped_out", "PART"))


@pytest.mark.parametrize("restarts", [True, False])
def test_a_place_is_held_through_an_outage(project, arrive, new_browser, restarts):
    study = publish(project, places=1, segments=30)
    upkeep.attend(project.store)
    arrive(study).answer(1)
    stay_down(project, 600)
    if restarts:
        upkeep.attend(project.store)
    study.places += 1
    assert Worker(project, study, new_browser()).arrive().get("wait")


def die_before_dealing(monkeypatch, act):
    def die(*_):
        raise SystemExit

    with monkeypatch.context() as dying, pytest.raises(SystemExit):
        dying.setattr(backlog, "reconcile_aside", die)
        act()


def unassigned(project):
    return rows(project, "SELECT sum(missing) FROM coverage")[0][0]


@pytest.mark.parametrize("resent", [True, False], ids=["sent again", "at the next start"])
def test_a_skip_is_replaced_although_the_server_died_after_storing_it(project, monkeypatch, resent):
    add_dataset(project, segments=6, models=["alpha"])
    project.create_campaign("c", ["news"], "da", ["Cy", "Di"], {"can_abandon": True, "segments": 3})
    cy = evaluator_id(project, "c", "Cy")
    skip = rating(first(project, cy), answers=[], abandon=True)
    die_before_dealing(monkeypatch, lambda: project.submit(cy, [skip]))
    assert unassigned(project) == 2
    if resent:
        assert statuses(project.submit(cy, [skip])) == ["saved"]
    else:
        upkeep.attend(project.store)
    assert (unassigned(project), len(project.next_tasks(cy)["tasks"])) == (0, 3)


@pytest.mark.parametrize(
    "change", [lambda project: project.reassign("c", "Ana"), lambda project: project.stand_down("Ana")]
)
def test_a_managers_change_is_finished_at_the_next_start(project, monkeypatch, change):
    start(project, segments=4, judgments_per_item=1)
    die_before_dealing(monkeypatch, lambda: change(project))
    upkeep.attend(project.store)
    assert work(project, "Bo") == 4


def scores(project):
    query = "SELECT evaluator, segment, model, score FROM ratings WHERE question = 'adequacy' ORDER BY ALL"
    return rows(project, query)


def send(worker, answers):
    reply = worker.browser.post("/api/submit", params=worker.query, json={"submissions": answers})
    return statuses(reply.json()["acknowledgements"]) if reply.is_success else reply.status_code


def lose_database(project, backup):
    project.store.connection.release()
    project.path.unlink()
    project.restore(backup)


def test_workers_who_joined_after_the_backup_send_their_answers_again_and_are_paid(project, arrive, new_browser):
    study = publish(project, places=2, segments=30, work_limit=6)
    backup = project.backup()
    workers = arrive(study), arrive(study)
    kept = [[answer(task, 10 + n) for n, task in enumerate(worker.look()["tasks"][:4])] for worker in workers]
    for worker, answers in zip(workers, kept, strict=True):
        assert send(worker, answers) == ["saved"] * 4
    before, owners = scores(project), [worker.look()["evaluator"]["key"] for worker in workers]

    lose_database(project, backup)
    project.update_settings("c", {"join_limit": 1})
    # In the other order, the pool offers each of them what the other had.
    for worker, answers, owner in reversed([*zip(workers, kept, owners, strict=True)]):
        assert send(worker, answers) == 403
        assert "next" in worker.arrive()
        assert worker.look()["evaluator"]["key"] == owner
        assert send(worker, answers) == send(worker, answers) == ["saved"] * 4
    assert scores(project) == before
    assert [worker.finish() for worker in workers] == [("finished", "DONE")] * 2
    assert project.timesheet("c")["items"].tolist() == [6, 6]

    elsewhere = Worker(project, study, new_browser(), workers[0].submission)
    assert "next" in elsewhere.arrive() and elsewhere.query == workers[0].query


def test_a_restore_does_not_bring_back_a_worker_who_was_erased(project, arrive):
    study = publish(project, places=1)
    backup, worker = project.backup(), arrive(study)
    was = worker.query
    project.erase_evaluator("c", worker.submission.participant)
    lose_database(project, backup)
    assert "next" in worker.arrive() and worker.query != was


@pytest.mark.parametrize("preset", ["da", "ranking"])
def test_a_ticket_brings_back_its_own_screen_for_its_own_evaluator(project, preset):
    add_dataset(project, segments=30, models=["alpha", "beta", "gamma"])
    project.create_campaign("c", ["news"], preset, ["Ana", "Bo"], {"assignment": "pool", "judgments_per_item": 1})
    ana, bo = (evaluator_id(project, "c", name) for name in ("Ana", "Bo"))
    backup = project.backup()
    project.next_tasks(ana)
    tasks = project.next_tasks(bo)["tasks"]
    given = [{"rank": rank} for rank in (1, 2, 3)] if preset == "ranking" else rating(tasks[0])["answers"]
    sent = [answer(task, 0, answers=given) for task in tasks]
    project.submit(bo, sent)
    judged = "SELECT item_id, answer FROM answers ORDER BY ALL"
    before = rows(project, judged)

    lose_database(project, backup)
    project.set_state("c", "paused")
    assert set(statuses(project.submit(ana, sent))) == {"gone"}
    assert statuses(project.submit(bo, [sent[0] | {"ticket": sent[0]["ticket"][:-1]}])) == ["gone"]
    assert set(statuses(project.submit(bo, sent))) == {"saved"}
    assert rows(project, judged) == before


def test_tickets_hold_after_a_backup_from_before_there_were_any_is_restored(project):
    ana, bo = start(project, segments=30, assignment="pool", judgments_per_item=1)
    backup = project.backup()
    with duckdb.connect(backup) as older:
        older.execute("DROP TABLE heartbeat; DROP TABLE backlog; DROP TABLE ticket_key")
        older.execute("DELETE FROM migrations WHERE version = 25")
    upkeep.attend(project.store)
    project.next_tasks(ana)
    sent = [answer(task, 10) for task in project.next_tasks(bo)["tasks"]]
    lose_database(project, backup)
    assert set(statuses(project.submit(bo, sent))) == {"saved"}
