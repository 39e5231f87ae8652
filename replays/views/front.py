from django.http import HttpResponse
from django.urls import path

urlpatterns = [
    path("", lambda request, **kwargs: HttpResponse(status=501), name="front"),
]
