"""For a projector: a live public match, and then the next."""

from urllib.parse import urlsplit

import segno
from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import path
from django.views.decorators.http import require_safe

from replays.db import from_db
from replays.links import link, site_is_local
from replays.live.lobby import lobby_current
from replays.models.episodes import Episode, Source
from replays.views.episode import Cue, player_context
from replays.views.http import cached_response

NEWEST_STEP = Cue(lens=None, step=None, round=None, tab="")


@require_safe
async def tv(request: HttpRequest) -> HttpResponse:
    episode = await _featured()

    async def page() -> str:
        address = link(episode.get_absolute_url() if episode else "/")
        context = {
            "address": address,
            "host": urlsplit(address).netloc,
            "interest": _interest(episode),
            "qr_code": segno.make_qr(address).svg_data_uri(light="#fff", border=3),
            "is_local": site_is_local(),
            "house_plays": settings.HOUSE_MATCHES,
            **(await player_context(episode, NEWEST_STEP) if episode else {}),
        }
        return await from_db(render_to_string, "sharing/tv.html", context)

    return await cached_response(request, ("tv", episode and episode.edition), page)


@require_safe
async def tv_now(request: HttpRequest) -> HttpResponse:
    """What an open TV asks, to learn whether there is something better to show."""
    return JsonResponse({"interest": _interest(await _featured())})


async def _featured() -> Episode | None:
    """The oldest of the best, so that the house's games take turns."""
    live = (await lobby_current()).live
    return max(live, key=lambda it: (_interest(it), -it.id), default=None)


def _interest(episode: Episode | None) -> int:
    """A person's match that has begun comes before the house's, and any before none."""
    if not episode:
        return 0
    if not episode.steps:
        return 1
    return 2 if episode.source == Source.HOUSE else 3


urlpatterns = [path("tv/", tv, name="tv"), path("tv/now.json", tv_now, name="tv_now")]
