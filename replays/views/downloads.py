from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from replays.db import from_db
from replays.live.lookup import episode_forget
from replays.selectors.episodes import NotEnded, episode_replay
from replays.views.http import JSON, cached_response, episode_or_404


@require_safe
async def replay_file(request: HttpRequest, slug: str) -> HttpResponse:
    episode = await episode_or_404(request, slug)
    if episode.is_live:  # whoever has just seen it end must get the file
        episode_forget(slug)
        episode = await episode_or_404(request, slug)
    try:
        response = await cached_response(
            request, ("replay", slug), lambda: from_db(episode_replay, episode), JSON
        )
    except NotEnded as error:
        return JsonResponse({"detail": str(error)}, status=409)
    name = f"{episode.game}-{slug}.json"
    response["Content-Disposition"] = content_disposition_header(False, name) or ""
    return response


urlpatterns = [path("e/<slug:slug>/replay.json", replay_file, name="episode_replay")]
