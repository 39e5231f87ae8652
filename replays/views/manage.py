from django.http import HttpResponse
from django.urls import path

urlpatterns = [
    path(
        "e/<slug:slug>/manage/",
        lambda request, **kwargs: HttpResponse(status=501),
        name="episode_manage",
    ),
]
