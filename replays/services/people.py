from django.contrib.auth.models import User


def site_owner() -> User:
    """The account that commands act for. It is made on first use."""
    defaults = {"is_staff": True, "is_superuser": True}
    return User.objects.get_or_create(username="owner", defaults=defaults)[0]
