from django.http import HttpResponse
from django.urls import path

urlpatterns = [
    path("policies/", lambda request, **kwargs: HttpResponse(status=501), name="policies"),
    path("policies/<slug:slug>/", lambda request, **kwargs: HttpResponse(status=501), name="policy"),
]
