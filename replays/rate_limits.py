"""How often one visitor may do each costly thing. A class behind one address fits within them."""

from functools import cache

from django.conf import settings
from django.http import HttpRequest
from limits import RateLimitItem, RateLimitItemPerMinute
from limits.storage import storage_from_string
from limits.strategies import FixedWindowRateLimiter

from engine.errors import BadInput

MINUTES = 10
STARTS = RateLimitItemPerMinute(100, MINUTES, namespace="matches")
UPLOADS = RateLimitItemPerMinute(300, MINUTES, namespace="uploads")


class TooOften(BadInput):
    pass


def rate_check(request: HttpRequest, limit: RateLimitItem, cost: int = 1) -> None:
    """Count `cost` against the signed-in person, or else the address, or raise `TooOften`."""
    user = request.user
    visitor = f"user {user.pk}" if user.is_authenticated else _address(request)
    if not limiter().hit(limit, visitor, cost=cost):
        raise TooOften(
            f"the limit is {limit.amount} {limit.namespace} in {MINUTES} minutes; try again later"
        )


@cache
def limiter() -> FixedWindowRateLimiter:
    return FixedWindowRateLimiter(storage_from_string(settings.REDIS_URL or "memory://"))


def _address(request: HttpRequest) -> str:
    # Only the last entry is the proxy's own word; the visitor can write the others.
    forwarded = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
    return forwarded if forwarded and settings.BEHIND_PROXY else request.META["REMOTE_ADDR"]
