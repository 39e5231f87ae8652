"""Accounts have no passwords: people sign in by link, and scripts with a token."""

import secrets

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.urls import reverse

from engine.errors import BadInput
from replays.links import link
from replays.models.tokens import ApiToken, digest_of

OWNER_NAME = "owner"
TOKEN_PREFIX = "babelsite_"


def site_owner() -> User:
    """The account that commands act for. It is made on first use."""
    return _account(OWNER_NAME)


def person_invite(*, name: str, staff: bool) -> User:
    """The account of that name, made if need be. `staff` promotes it; nothing here demotes."""
    name = User.normalize_username(name)
    try:
        User._meta.get_field("username").clean(name, None)
    except ValidationError:
        raise BadInput("name must be 1 to 150 letters, digits or @ . + - _") from None
    user = _account(name)
    if not user.is_active:
        raise BadInput(f"{name}'s account is switched off; staff can switch it on in the admin")
    if staff:
        user.is_staff = user.is_superuser = True
        user.save(update_fields=["is_staff", "is_superuser"])
    return user


def sign_in_link(user: User) -> str:
    """Good until `user` next signs in, by this link or another, or until SESAME_MAX_AGE."""
    # Importing it reads the secret key, which a command must not need until its folder is ready.
    from sesame.utils import get_parameters

    return link(reverse("sign_in"), **get_parameters(user))


def token_create(*, owner: User, name: str) -> str:
    """Returns the secret, which can't be had again."""
    secret = TOKEN_PREFIX + secrets.token_urlsafe(32)
    ApiToken.objects.create(owner=owner, name=name, digest=digest_of(secret))
    return secret


def token_revoke(*, owner: User, token_id: int) -> bool:
    """Whether `owner` had such a token."""
    return bool(ApiToken.objects.filter(owner=owner, id=token_id).delete()[0])


def _account(name: str) -> User:
    staff = name == OWNER_NAME
    defaults = {"password": make_password(None), "is_staff": staff, "is_superuser": staff}
    return User.objects.get_or_create(username=name, defaults=defaults)[0]
