from django.http import HttpResponse
from django.urls import path

urlpatterns = [
    path(
        "e/<slug:slug>/details/",
        lambda request, **kwargs: HttpResponse(status=501),
        name="episode_details",
    ),
]
