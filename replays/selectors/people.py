from django.contrib.auth.models import User

from replays.models.episodes import Visitor
from replays.models.tokens import digest_of


def person_of(visitor: Visitor) -> User | None:
    """Who owns what this visitor makes: nobody, if they are signed out."""
    return visitor if isinstance(visitor, User) else None


def token_owner(secret: str) -> User | None:
    return User.objects.filter(api_tokens__digest=digest_of(secret), is_active=True).first()
