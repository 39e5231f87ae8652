from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import path
from django.views.decorators.http import require_safe

from engine.registry import GAMES
from replays.db import from_db
from replays.live.lobby import lobby_cards, lobby_current, lobby_edition
from replays.stage.panels import staging_of
from replays.views.http import cached_response


@require_safe
async def front(request: HttpRequest) -> HttpResponse:
    request.user = await request.auser()
    lobby = await lobby_current()

    def draw() -> str:
        context = {
            "lobby": lobby,
            "cards": lobby_cards(lobby),
            "games": GAMES.values(),
            "glance_styles": [
                it for game in GAMES.values() for it in staging_of(game).glance_styles
            ],
            "house_plays": settings.HOUSE_MATCHES,
        }
        return render_to_string("front/front.html", context, request)

    if CookieStorage.cookie_name in request.COOKIES:  # a message for this visitor alone
        return HttpResponse(await from_db(draw))
    key = "front", lobby_edition(lobby), request.user.pk
    return await cached_response(request, key, lambda: from_db(draw))


urlpatterns = [path("", front, name="front")]
