"""Who may call each route. `guard` refuses every route that is not named here or declared with `Route`."""

from collections.abc import Callable, Collection, Iterable
from enum import Enum
from typing import Any, NamedTuple

from starlette import routing
from starlette.routing import BaseRoute, Match
from starlette.types import Scope

from evalcore.web import internals
from evalcore.web.state import base_path

LARGEST_BODY = 4 * 2**20


class Who(Enum):
    ANYONE = "anyone"  # public files, and the ways in, which check a link themselves
    EVALUATORS = "the evaluator whose cookie belongs to ?campaign=ID"
    STAFF = "a signed-in manager or viewer"
    MANAGERS = "a signed-in manager"
    TOKENS = "whoever sends a working API token; each operation then has its own permission"
    NOBODY = "nobody"


class Rule(NamedTuple):
    who: Who
    largest_body: int | None = LARGEST_BODY  # None where the endpoint has a limit of its own


class Route(routing.Route):
    """Unless it is open to anyone, the endpoint finds its caller in `request.state.identity`."""

    def __init__(
        self,
        path: str,
        endpoint: Callable[..., Any],
        who: Who,
        methods: Collection[str] = ("GET",),
        largest_body: int | None = LARGEST_BODY,
    ) -> None:
        super().__init__(path, endpoint, methods=methods)
        self.rule = Rule(who, largest_body)

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        """Streamlit puts only its own routes under `server.baseUrlPath`, and the pages call ours beside them."""
        return super().matches({**scope, "root_path": scope.get("root_path", "") + base_path()})


# Streamlit asks nobody who they are. Its other routes, and any that a later version adds, are refused.
_STREAMLIT = {
    **dict.fromkeys(internals.OPEN_ROUTES, Rule(Who.ANYONE)),
    **dict.fromkeys(internals.MANAGERS_ROUTES, Rule(Who.MANAGERS)),
    internals.UPLOAD_ROUTE: Rule(Who.MANAGERS, None),
}


def rule_of(route: BaseRoute) -> Rule:
    if isinstance(route, Route):
        return route.rule
    path: str = getattr(route, "path", "unknown")
    return _STREAMLIT.get(path.removeprefix(base_path()), Rule(Who.NOBODY))


def find_rule(routes: Iterable[BaseRoute], scope: Scope) -> Rule:
    """The rule of the route that the router will choose. Asking the routes leaves no spelling of a path to miss."""
    partial = None
    for route in routes:
        match, _ = route.matches(scope)
        if match is Match.FULL:
            return rule_of(route)
        if match is Match.PARTIAL:
            partial = partial or route
    # Where nothing matches, the router itself answers, with 404 or a redirect.
    return rule_of(partial) if partial else Rule(Who.ANYONE)
