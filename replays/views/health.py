import asyncio

from channels.layers import get_channel_layer
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from replays.db import from_db
from replays.models.episodes import Episode

PATIENCE = 3


@require_safe
async def health(request: HttpRequest) -> HttpResponse:
    part = "database"
    try:
        async with asyncio.timeout(PATIENCE):
            await from_db(Episode.objects.exists)
            part = "channel layer"
            await get_channel_layer().group_send("health", {"type": "ping"})
    except Exception:
        return HttpResponse(f"the {part} does not answer\n", "text/plain", status=503)
    return HttpResponse("ok\n", "text/plain")


urlpatterns = [path("healthz", health)]
