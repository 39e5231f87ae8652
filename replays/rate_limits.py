"""How often one visitor may do each costly thing. A class behind one address fits within them."""

from functools import cache

from django.conf import settings
from django.http import HttpRequest
from limits import RateLimitItem, RateLimitItemPerMinute
from limits.errors import StorageError
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import FixedWindowRateLimiter

from engine.errors import BadInput

REDIS_PATIENCE = 1.0
MINUTES = 10
STARTS = RateLimitItemPerMinute(100, MINUTES, namespace="matches")
UPLOADS = RateLimitItemPerMinute(300, MINUTES, namespace="uploads")


class TooOften(BadInput):
    pass


def rate_check(request: HttpRequest, limit: RateLimitItem, cost: int = 1) -> None:
    """Count `cost` against the signed-in person, or else the address, or raise `TooOften`."""
    user = request.user
    visitor = f"user {user.pk}" if user.is_authenticated else _address(request)
    try:
        allowed = limiter().hit(limit, visitor, cost=cost)
    except StorageError:  # while Redis is away, each process counts for itself
        allowed = _local_limiter().hit(limit, visitor, cost=cost)
    if not allowed:
        raise TooOften(
            f"the limit is {limit.amount} {limit.namespace} in {MINUTES} minutes; try again later"
        )


@cache
def limiter() -> FixedWindowRateLimiter:
    if not settings.REDIS_URL:
        return _local_limiter()
    storage = RedisStorage(
        settings.REDIS_URL,
        key_prefix=f"{settings.REDIS_PREFIX}:limits",
        wrap_exceptions=True,
        socket_timeout=REDIS_PATIENCE,
    )
    return FixedWindowRateLimiter(storage)


@cache
def _local_limiter() -> FixedWindowRateLimiter:
    return FixedWindowRateLimiter(MemoryStorage())


def _address(request: HttpRequest) -> str:
    # Only the last entry is the proxy's own word; the visitor can write the others.
    forwarded = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
    behind_proxy = settings.SECURE_PROXY_SSL_HEADER
    return forwarded if forwarded and behind_proxy else request.META["REMOTE_ADDR"]
