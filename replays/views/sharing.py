"""An episode away from its own page: as a picture, a QR code, an embed and a file."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import segno
from csp.decorators import csp_replace
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.template.loader import render_to_string
from django.urls import path
from django.utils.http import content_disposition_header
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from replays.db import from_db
from replays.links import link
from replays.live.reels import from_reel
from replays.models.episodes import Episode, Source, Visibility
from replays.stage.card import card_png, card_svg
from replays.stage.offline import offline_page
from replays.stage.reel import Reel
from replays.views.episode import Cue, player_context, steps_json
from replays.views.http import cached_response, episode_or_404

# One painter at a time, so that a crawler that asks for every step can't take every core.
_painter = ThreadPoolExecutor(1, "cards")


@require_safe
async def card(request: HttpRequest, slug: str) -> HttpResponse:
    episode = await episode_or_404(request, slug)
    cue = Cue.of(request, episode)._replace(tab="")

    async def picture() -> bytes:
        context = await player_context(episode, cue)

        def draw(reel: Reel) -> str:
            camera = reel.camera_at(context["still"].step)
            is_imported = episode.source == Source.IMPORTED
            return card_svg(episode.rules, camera, context["title"], is_imported=is_imported)

        svg = await from_reel(episode, cue.lens, draw)
        return await asyncio.get_running_loop().run_in_executor(_painter, card_png, svg)

    response = await cached_response(request, ("card", episode.edition, cue), picture, "image/png")
    return _indexed_if_public(response, episode)


@require_safe
async def qr_code(request: HttpRequest, slug: str) -> HttpResponse:
    episode = await episode_or_404(request, slug)
    cue = Cue.of(request, episode)
    query: dict[str, Any] = {"step": cue.step, "round": cue.round, "tab": cue.tab or None}
    query["as"] = None if cue.lens is None else request.GET["as"]
    response = HttpResponse(content_type="image/svg+xml")
    code = segno.make_qr(link(episode.get_absolute_url(), **query))
    code.save(response, kind="svg", scale=8, light="#fff")  # type: ignore[arg-type]
    return _indexed_if_public(response, episode)


@require_safe
@xframe_options_exempt
async def embed(request: HttpRequest, slug: str) -> HttpResponseBase:
    try:
        episode = await episode_or_404(request, slug)
        cue = Cue.of(request, episode)
    except Http404:  # the site's own page for it would be refused a frame
        return _framable(request, HttpResponse(render_to_string("sharing/gone.html"), status=404))

    async def page() -> str:
        context = await player_context(episode, cue)
        return await from_db(render_to_string, "sharing/embed.html", context)

    response = await cached_response(request, ("embed", episode.edition, cue), page)
    return _framable(request, response)


@require_safe
async def offline_file(request: HttpRequest, slug: str) -> HttpResponse:
    episode = await episode_or_404(request, slug)
    cue = Cue.of(request, episode)
    if episode.is_live and not episode.steps:
        return HttpResponse("This match has not started yet.", "text/plain", status=409)

    async def page() -> str:
        context = await player_context(episode, cue)
        return await from_db(offline_page, context, await from_reel(episode, cue.lens, steps_json))

    response = await cached_response(request, ("offline", episode.edition, cue), page)
    name = f"{episode.game}-{slug}.html"
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return _indexed_if_public(response, episode)


def _framable(request: HttpRequest, response: HttpResponse) -> HttpResponseBase:
    """django-csp's decorator can't wrap an async view."""
    return csp_replace({"frame-ancestors": None})(lambda _: response)(request)


def _indexed_if_public(response: HttpResponse, episode: Episode) -> HttpResponse:
    if episode.visibility != Visibility.PUBLIC:
        response["X-Robots-Tag"] = "noindex"
    return response


urlpatterns = [
    path("e/<slug:slug>/card.png", card, name="episode_card"),
    path("e/<slug:slug>/qr.svg", qr_code, name="episode_qr"),
    path("e/<slug:slug>/embed/", embed, name="episode_embed"),
    path("e/<slug:slug>/offline.html", offline_file, name="episode_offline"),
]
