from django.contrib import admin
from django.urls import include, path

admin.autodiscover()  # here, so that commands need not load it

AREAS = (
    *("episode", "front", "sharing", "tv", "downloads", "details", "calls", "manage"),
    *("start", "library", "upload", "league", "compare", "policies", "account", "health"),
)

urlpatterns = [
    *(path("", include(f"replays.views.{area}")) for area in AREAS),
    path("api/", include("replays.api.urls")),
    path("admin/", admin.site.urls),
]
