from django.contrib.auth.models import User

from replays.models.tokens import digest_of


def token_owner(secret: str) -> User | None:
    return User.objects.filter(api_tokens__digest=digest_of(secret), is_active=True).first()
