"""The HTTP API. Every refusal is `{"detail": "one line that names the cause"}`."""

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import path
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, ValidationError

from engine.errors import BadInput
from replays.api import comparisons, episodes
from replays.api.auth import READER
from replays.views.requests import refusal_status

api = NinjaAPI(
    title="Babelsite API",
    description="Anyone may read. Writes take a token, which you create on your account's page.",
    auth=READER,
    docs=Swagger(settings={"validatorUrl": None}),  # or it would ask swagger.io for a badge
    urls_namespace="api",
)
api.add_router("", episodes.router)
api.add_router("", comparisons.router)


def _refusal(request: HttpRequest, status: int, detail: object) -> HttpResponse:
    return api.create_response(request, {"detail": str(detail)}, status=status)


@api.exception_handler(BadInput)
def bad_input(request: HttpRequest, error: BadInput) -> HttpResponse:
    return _refusal(request, refusal_status(error), error)


@api.exception_handler(ValidationError)
def malformed(request: HttpRequest, error: ValidationError) -> HttpResponse:
    first = error.errors[0]
    source, *place = first["loc"]
    # A body's place begins with the name of the view's own argument.
    field = ".".join(map(str, place[1:] if source == "body" else place))
    return _refusal(request, 400, f"{field or source}: {first['msg']}")


@api.exception_handler(AuthenticationError)
def unknown_caller(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    detail = "send `Authorization: Bearer TOKEN`, with a token from /account/ that is not revoked"
    response = _refusal(request, 401, detail)
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(PermissionDenied)
def forbidden(request: HttpRequest, error: PermissionDenied) -> HttpResponse:
    return _refusal(request, 403, error)


@api.exception_handler(Http404)
def missing(request: HttpRequest, error: Http404) -> HttpResponse:
    return _refusal(request, 404, "nothing that you may see has that id")


urlpatterns = [path("", api.urls)]
