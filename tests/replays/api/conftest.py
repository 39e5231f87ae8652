import pytest
from django.test import Client

from replays.services.people import token_create


def client_with_token(owner):
    secret = token_create(owner=owner, name="test")
    return Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"})


@pytest.fixture
def script(alice):
    """Alice's script: it has her token, and no session."""
    return client_with_token(alice)
