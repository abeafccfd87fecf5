"""Rate limits. A whole newsroom may share one address, so one person's mistakes never block another's good link."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ipaddress import IPv6Address, IPv6Network

from limits import RateLimitItem, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from starlette.requests import Request

from evalcore.errors import NotAllowed

WRONG_LINKS = RateLimitItemPerMinute(20, namespace="wrong")  # from one address
SIGN_INS = RateLimitItemPerMinute(60, namespace="link")  # with one link
PROVIDER_VISITS = RateLimitItemPerMinute(60, namespace="provider")  # from one address
# Joining itself has no limit but the campaign's places. This one stops guesses at a worker's submission id.
ARRIVALS = RateLimitItemPerMinute(20, namespace="join")  # from one address, under one participant id

_limiter = MovingWindowRateLimiter(MemoryStorage())


class TooFast(NotAllowed):
    """A rate limit was passed."""


def address(request: Request) -> str:
    """Uvicorn has already taken it from X-Forwarded-For, if a trusted proxy sent that."""
    host = request.client.host if request.client else ""
    with suppress(ValueError):  # one subscriber holds a whole /64
        six = IPv6Address(host)
        return str(six.ipv4_mapped or IPv6Network((int(six), 64), strict=False))
    return host


def spend(limit: RateLimitItem, *who: str) -> None:
    if not _limiter.hit(limit, *who):
        raise TooFast(
            f"There have been too many attempts from here in the last {limit.GRANULARITY.name}. Try again later."
        )


@contextmanager
def counting_wrong_links(request: Request) -> Iterator[None]:
    try:
        yield
    except NotAllowed:
        spend(WRONG_LINKS, address(request))
        raise
