"""How a route says who may call it. `guard` refuses every route that does not."""

from collections.abc import Callable, Collection
from enum import Enum
from typing import Any

from starlette import routing


class Who(Enum):
    ANYONE = "anyone"  # public files, and the ways in, which check a link themselves
    EVALUATORS = "the evaluator whose cookie belongs to ?campaign=ID"
    STAFF = "a signed-in manager or viewer"
    MANAGERS = "a signed-in manager"
    NOBODY = "nobody"


class Route(routing.Route):
    """Unless it is open to anyone, the endpoint finds its caller in `request.state.identity`."""

    def __init__(self, path: str, endpoint: Callable[..., Any], who: Who, methods: Collection[str] = ("GET",)) -> None:
        super().__init__(path, endpoint, methods=methods)
        self.who = who
