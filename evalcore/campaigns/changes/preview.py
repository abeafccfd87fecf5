"""Previews a change by making it on a private copy, so that the preview and the change cannot differ."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import ValidationError, validate_call

from evalcore.campaigns.changes import history, models, segments, settings, team
from evalcore.campaigns.changes.effects import Effect, effect_since, standing
from evalcore.campaigns.review import exclusions
from evalcore.errors import InvalidInput, listing
from evalcore.problems import sentence
from evalcore.store.cache import cached
from evalcore.store.database import Store
from evalcore.store.records import Campaign
from evalcore.store.session import Session, among

R = TypeVar("R")

_FUNCTIONS: tuple[Callable[..., object], ...] = (
    segments.add_segments, segments.replace_segment, models.add_models, models.remove_models,
    team.add_evaluators, team.admit, team.turn_down, team.reassign, team.return_evaluator, team.deal_missing,
    exclusions.exclude, exclusions.lift_exclusion, history.undo_change,
)  # fmt: skip
CHANGES = {function.__name__: function for function in _FUNCTIONS} | {"update_settings": settings.update_plan}
# The tables that a change writes. Of the large ones, only the campaign's own rows are read.
_WRITTEN = ("campaigns", "campaign_datasets", "evaluators", "people", "links", "items", "exclusions", "changes")
_LARGE = ("assignments", "tasks")
_CARRIED = "unasked_answers"  # and here, those of the round before it too
_UNREAD = ("measures", "adjudication_measures", "backlog")


class _Copy(Store):
    """Temporary tables that hide the real ones from one read-only transaction, which so can change nothing else."""

    def __init__(self, db: Session, campaign: Campaign) -> None:
        self.db = db
        wanted = dict.fromkeys(_WRITTEN, "true") | dict.fromkeys(_UNREAD, "false")
        wanted |= dict.fromkeys(_LARGE, f"campaign_id = {campaign.id:d}")
        wanted[_CARRIED] = among("campaign_id", [campaign.id, campaign.follows or campaign.id])
        query = """SELECT table_name, sql, database_name FROM duckdb_tables()
                   WHERE database_name = current_database() AND list_contains(?, table_name)"""
        for table, definition, database in db.rows(query, list(wanted)):
            db.run(definition.replace("CREATE TABLE", "CREATE TEMP TABLE", 1))
            real = '"{}".main.{}'.format(database.replace('"', '""'), table)
            db.run(f"INSERT INTO temp.main.{table} FROM {real} WHERE {wanted[table]}")
        db.run(f"CREATE TEMP SEQUENCE ids START {2**52}")

    @contextmanager
    def read(self) -> Iterator[Session]:
        yield self.db

    def write(self, change: Callable[[Session], R]) -> R:
        return change(self.db)


@cached
def preview_change(store: Store, campaign: str, change: str, arguments: Mapping[str, Any] | None = None) -> Effect:
    """What a change would do, without making it. It is refused here if it would be refused there.

    `change` names a method, such as `add_segments`, and `arguments` are that method's, but for the campaign.
    """
    if change not in CHANGES:
        raise InvalidInput(f"There is no change '{change}' to preview. Choose from: {listing(CHANGES, 20)}.")
    checked = validate_call(config={"arbitrary_types_allowed": True})(CHANGES[change])
    with store.read() as db:
        before = standing(db, campaign)
        try:
            checked(_Copy(db, before.campaign), campaign, **(arguments or {}))
        except ValidationError as error:
            problem = error.errors()[0]
            raise InvalidInput(f"{change} cannot take this '{problem['loc'][0]}': {sentence('it', problem)}.") from None
        return effect_since(db, before)
