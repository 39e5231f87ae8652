"""What the views of an episode share: finding it, and answering from the cache."""

import gzip
import hashlib
from asyncio import to_thread
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass

import brotli
from cachetools import LRUCache
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.cache import get_conditional_response
from django.utils.encoding import force_bytes

from replays.caching import SharedCache
from replays.live.lookup import episode_find
from replays.models.episodes import Episode
from replays.selectors.episodes import episode_visible

HTML = "text/html; charset=utf-8"
JSON = "application/json"
MAX_CACHED_BYTES = 64 * 2**20

COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    "br": lambda content: brotli.compress(content, quality=6),
    "gzip": lambda content: gzip.compress(content, mtime=0),
}


@dataclass(frozen=True)
class Body:
    content: bytes
    etag: str


_bodies: SharedCache[Body] = SharedCache(
    LRUCache(MAX_CACHED_BYTES, getsizeof=lambda body: len(body.content) + 1000)
)


def visible_or_404(request: HttpRequest, slug: str) -> Episode:
    """For ordinary views. Always as the database has it now."""
    if episode := episode_visible(slug=slug, visitor=request.user):
        return episode
    raise Http404


async def episode_or_404(request: HttpRequest, slug: str) -> Episode:
    """For async views that a crowd opens. It also loads `request.user`, for templates."""
    request.user = await request.auser()
    if episode := await episode_find(slug, request.user):
        return episode
    raise Http404


async def cached_response(
    request: HttpRequest,
    key: Hashable,
    make: Callable[[], Awaitable[str | bytes]],
    content_type: str = HTML,
) -> HttpResponse:
    """Make and compress a body once for each `key`, and answer conditional requests.

    The key must hold all that the body depends on, the signed-in person included.
    """
    accepted = "" if content_type == "image/png" else request.headers.get("Accept-Encoding", "")
    encoding = next((name for name in COMPRESSORS if name in accepted), None)

    async def plain() -> Body:
        content = force_bytes(await make())
        return Body(content, f'W/"{hashlib.sha256(content).hexdigest()[:20]}"')

    async def compressed(name: str) -> Body:
        body = await _bodies.get((key, None), plain)
        return Body(await to_thread(COMPRESSORS[name], body.content), body.etag)

    body = await _bodies.get((key, encoding), (lambda: compressed(encoding)) if encoding else plain)
    response = HttpResponse(body.content, content_type)
    response["ETag"] = body.etag
    response["Vary"] = "Accept-Encoding"
    if encoding:
        response["Content-Encoding"] = encoding
    return get_conditional_response(request, etag=body.etag, response=response) or response
