from django.http import HttpResponse
from django.urls import path

urlpatterns = [
    path("league/", lambda request, **kwargs: HttpResponse(status=501), name="league"),
]
