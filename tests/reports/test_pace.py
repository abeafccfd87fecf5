import pytest

from evalcore.numbers import duration
from evalcore.reports.pace import pace
from evalcore.store.records import load_campaign
from tests.support import add_dataset, finish, table


def pace_of(project, campaign, visible=None):
    with project.store.read() as db:
        return pace(db, load_campaign(db, campaign), visible)


def test_the_pace_is_assumed_then_measured_and_then_carried_to_longer_texts(project):
    project.create_campaign("first", [add_dataset(project)], "da", ["Ana", "Bo"])
    assumed = pace_of(project, "first")
    assert (assumed.basis, assumed.seconds) == ("assumed", pytest.approx(20 * (17 + 10) / 30))

    finish(project, "first", seconds=60)
    measured, sheet = pace_of(project, "first"), project.timesheet("first")
    assert (measured.basis, measured.judgments) == ("measured", 48)
    assert measured.hours(48) == pytest.approx(sheet["active_minutes"].sum() / 60)

    texts = table(seed=1)
    project.import_frame(texts.assign(output=(texts["output"] + " ") * 3), "long", "de-en")
    project.create_campaign("second", ["long"], "da", ["Ana"])
    project.create_campaign("other method", ["long"], "esa", ["Ana"])
    second = pace_of(project, "second")
    assert (second.basis, second.seconds) == ("earlier rounds", pytest.approx(measured.seconds * 61 / 27))
    assert pace_of(project, "other method").basis == pace_of(project, "second", visible=[]).basis == "assumed"


def test_working_time_is_said_as_people_say_it():
    said = [duration(hours) for hours in (0, 0.001, 1 / 60, 0.5, 0.995, 2.54, 9.97, 1234.5)]
    assert said == [
        "0 minutes", "under a minute", "1 minute", "30 minutes", "1 hour", "2.5 hours", "10 hours", "1,235 hours"
    ]  # fmt: skip
