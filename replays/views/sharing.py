from django.http import HttpResponse
from django.urls import path

urlpatterns = [
    path("tv/", lambda request, **kwargs: HttpResponse(status=501), name="tv"),
    path(
        "e/<slug:slug>/embed/",
        lambda request, **kwargs: HttpResponse(status=501),
        name="episode_embed",
    ),
    path(
        "e/<slug:slug>/card.png",
        lambda request, **kwargs: HttpResponse(status=501),
        name="episode_card",
    ),
    path(
        "e/<slug:slug>/offline.html",
        lambda request, **kwargs: HttpResponse(status=501),
        name="episode_offline",
    ),
]
