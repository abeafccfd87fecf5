"""The JSON API on the public port: who is calling, and how often they may."""

import math
import time
from collections import Counter

import anyio
from limits import RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from evalcore.api import service
from evalcore.errors import NotAllowed
from evalcore.web import auth
from evalcore.web.routing import Route, Who
from evalcore.web.state import served

CALLS = RateLimitItemPerSecond(500, 10)  # with one token
OPEN_CALLS = 8  # with one token
# For all tokens together. Scripts then never take the threads that save evaluators' answers.
CALLS_AT_ONCE = 4


class _Endpoint:
    def __init__(self) -> None:
        self._limiter = FixedWindowRateLimiter(MemoryStorage())
        self._open: Counter[str] = Counter()
        self._turns = anyio.CapacityLimiter(CALLS_AT_ONCE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        caller = request.state.identity
        if wait := self._wait(caller.name):
            limits = f"{CALLS.amount} calls in {CALLS.multiples} seconds, and {OPEN_CALLS} at once"
            error = NotAllowed(f"One token may make {limits}. Try again shortly.")
            await service.refusal(error, 429, {"Retry-After": str(wait)})(scope, receive, send)
            return
        project = served().acting_with(auth.token_in(request.headers))
        self._open[caller.name] += 1
        try:
            await service.Call(request, project, caller, self._turns)(scope, receive, send)
        finally:
            self._open -= Counter([caller.name])

    def _wait(self, name: str) -> int:
        """The seconds after which to ask again, or 0 if the call may be made now."""
        if self._open[name] >= OPEN_CALLS:
            return 1
        if self._limiter.hit(CALLS, name):
            return 0
        return max(1, math.ceil(self._limiter.get_window_stats(CALLS, name).reset_time - time.time()))


ROUTES = [Route(service.ROUTE, _Endpoint(), Who.TOKENS, ["POST"], largest_body=None)]
