"""A round's last day, and whether the work is behind it."""

from datetime import date, datetime, time, timedelta

from evalcore.errors import InvalidInput
from evalcore.numbers import counted
from evalcore.store.database import Store
from evalcore.store.records import load_campaign

# People need time to start, so the share done says little until this share of the time has gone.
_EARLY = 0.25


def set_deadline(store: Store, campaign: str, deadline: date | str | None) -> None:
    """Set the last day for a round's work (UTC), or with None remove it. It never closes the round."""
    try:
        day = date.fromisoformat(deadline.strip()) if isinstance(deadline, str) else deadline
    except ValueError:
        raise InvalidInput(f"'{deadline}' is not a date. Write it as year-month-day, such as 2031-03-28.") from None
    if day and day.year > 9000:
        raise InvalidInput("That deadline is too far away.")
    query = "UPDATE campaigns SET deadline = ? WHERE id = ?"
    store.write(lambda db: db.rows(query, day, load_campaign(db, campaign).id))


def end_of(deadline: date) -> datetime:
    return datetime.combine(deadline, time()) + timedelta(days=1)


def spoken(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def lateness(
    deadline: date, launched: datetime, moment: datetime, finish: datetime | None, done: int, total: int
) -> str:
    """A sentence if the round is overdue or falling behind."""
    end = end_of(deadline)
    if done >= total:
        return ""
    if moment >= end:
        return f"The deadline of {spoken(deadline)} has passed, with {counted(total - done, 'judgment')} still to do."
    if finish and finish > end:
        return f"At the present pace the round will miss its deadline of {spoken(deadline)}."
    gone, share = int(100 * (moment - launched) / (end - launched)), 100 * done // total
    if gone >= 100 * _EARLY and share < gone:
        return f"The round is behind: {share}% of the work is done, and {gone}% of the time has gone."
    return ""
