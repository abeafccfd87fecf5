"""Who may call an operation or a route, and on which campaigns. Whoever a permission does not name is refused.

Two kinds of caller are confined to a part of the project: an evaluator, and a viewer who is limited to chosen
campaigns. A permission admits them only through its `confine` function, which checks the arguments and may
narrow the result.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from evalcore.errors import NotAllowed, NotFound, listing
from evalcore.store.database import Store

ON_THE_SERVER = "This can only be done on the server's own machine."
_MANAGERS_ONLY = "Only a manager can do this."


class Caller(Protocol):
    @property
    def role(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def evaluator_id(self) -> int | None: ...
    @property
    def campaign_ids(self) -> frozenset[int] | None:
        """The campaigns to which a viewer is limited. None stands for all of them."""


@dataclass
class ConfinedCall:
    """A call by a confined caller, before it is made. `arguments` has every parameter by name, and may be changed."""

    store: Store
    caller: Caller
    arguments: dict[str, Any]
    run: Callable[[], Any]

    def visible(self, query: str, **values: object) -> list[Any]:
        """The first column of a query, in which `$campaigns` is the list of the ids that the caller may see."""
        if not self.caller.campaign_ids:
            return []
        with self.store.read() as db:
            return db.column(query, campaigns=sorted(self.caller.campaign_ids), **values)

    @cached_property
    def campaigns(self) -> list[str]:
        return self.visible("SELECT name FROM campaigns WHERE id IN $campaigns ORDER BY id")

    @cached_property
    def datasets(self) -> list[str]:
        return self.visible(
            """SELECT name FROM datasets
               WHERE id IN (SELECT dataset_id FROM campaign_datasets WHERE campaign_id IN $campaigns) ORDER BY id"""
        )

    @cached_property
    def models(self) -> list[str]:
        return self.visible(
            "SELECT DISTINCT model FROM items WHERE campaign_id IN $campaigns AND model IS NOT NULL ORDER BY 1"
        )

    @cached_property
    def models_by_dataset(self) -> dict[str, list[str]]:
        """The models that the caller's campaigns judge, on each dataset."""
        pairs = self.visible(
            """SELECT (d.name, list(DISTINCT i.model ORDER BY i.model))
               FROM items i JOIN segments s ON s.id = i.segment_id JOIN datasets d ON d.id = s.dataset_id
               WHERE i.campaign_id IN $campaigns AND i.model IS NOT NULL GROUP BY d.name"""
        )
        return dict(pairs)

    def check(self, parameter: str, kind: str, visible: list[str]) -> None:
        """Refuse an argument that gives any name but these."""
        self.arguments[parameter] = self.checked(self.arguments[parameter], kind, visible)

    @staticmethod
    def checked(given: Any, kind: str, visible: list[str]) -> Any:
        """One name, several or None. A hidden name is refused in the same words as one that does not exist."""
        is_many = isinstance(given, Iterable) and not isinstance(given, str)
        names = list(given) if is_many else [] if given is None else [given]
        for name in names:
            if name not in visible:
                raise NotFound(f"There is no {kind} '{name}'. {kind.capitalize()}s: {listing(visible)}.")
        return names if is_many else given


@dataclass(frozen=True)
class Permission:
    roles: frozenset[str]
    confine: Callable[[ConfinedCall], Any] | None = None
    # The parameters that `confine` reads. Declaring it on a function without them is an error.
    parameters: tuple[str, ...] = ()

    def admits(self, caller: Caller) -> bool:
        if caller.role == "owner":
            return True
        return caller.role in self.roles and (self.confine is not None or not is_confined(caller))

    def require(self, caller: Caller) -> None:
        if self.admits(caller):
            return
        if not self.roles:
            raise NotAllowed(ON_THE_SERVER)
        if caller.role == "viewer" and "viewer" in self.roles:
            raise NotAllowed("This covers every campaign, and you can see only some. Ask a manager for access.")
        raise NotAllowed("Only a manager or a viewer can do this." if "viewer" in self.roles else _MANAGERS_ONLY)


def is_confined(caller: Caller) -> bool:
    return caller.role == "evaluator" or (caller.role == "viewer" and caller.campaign_ids is not None)


def viewers(confine: Callable[[ConfinedCall], Any], *parameters: str) -> Permission:
    """Managers and viewers. The call of a viewer who is limited to chosen campaigns goes through `confine`."""
    return Permission(frozenset({"manager", "viewer"}), confine, parameters)


def viewers_of(*parameters: str) -> Permission:
    """Managers, and viewers who may see every campaign that these parameters name.

    The result must say nothing of any other campaign, even when a parameter is None.
    """

    def confine(call: ConfinedCall) -> Any:
        for parameter in parameters:
            call.check(parameter, "campaign", call.campaigns)
        return call.run()

    return viewers(confine, *parameters)


def viewers_by_row(column: str, kind: str = "campaigns") -> Permission:
    """For a listing: a limited viewer gets the rows whose `column` is among their campaigns, datasets or models."""

    def confine(call: ConfinedCall) -> Any:
        table = call.run()
        return table[table[column].isin(getattr(call, kind))].reset_index(drop=True)

    return viewers(confine)


def evaluator_themself(*, without: tuple[str, ...] = ()) -> Permission:
    """Managers, and the evaluator whom `evaluator_id` names. The parameters in `without` keep their defaults."""

    def confine(call: ConfinedCall) -> Any:
        if call.arguments["evaluator_id"] != call.caller.evaluator_id:
            raise NotAllowed("Someone else is signed in here. Open your own link again.")
        for parameter in without:
            del call.arguments[parameter]
        return call.run()

    return Permission(frozenset({"manager", "evaluator"}), confine, ("evaluator_id", *without))


# Whoever can open the database file: the server's own code, and commands on its machine. They may call everything.
OWNER = Permission(frozenset())
MANAGERS = Permission(frozenset({"manager"}))
# Managers, and viewers who are not limited to chosen campaigns.
UNLIMITED_VIEWERS = Permission(frozenset({"manager", "viewer"}))
CAMPAIGN_VIEWERS = viewers_of("campaign")
THE_EVALUATOR = evaluator_themself()
