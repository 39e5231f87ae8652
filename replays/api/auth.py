"""Who is calling. Once one of these has run, `request.user` is that person, as on the site."""

from collections.abc import Callable
from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja.security import HttpBearer

from replays.selectors.people import token_owner


class Token(HttpBearer):
    """For writes. A session is not enough, so another site can't write in a visitor's name."""

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if owner := token_owner(token):
            request.user = owner
        return owner


def _without_token(request: HttpRequest) -> bool:
    """A session, or nobody. A wrong token is refused, rather than taken for nobody."""
    return not request.headers.get("Authorization", "").lower().startswith("bearer")


WRITER = Token()
READER: list[Callable[[HttpRequest], object]] = [WRITER, _without_token]


def caller(request: HttpRequest) -> User:
    """Whose token it was, in a view that takes `auth=WRITER`."""
    return cast(User, request.user)
