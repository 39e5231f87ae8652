import secrets
from typing import Any

from django.db import models

from engine.registry import GAMES

SLUG_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
SLUG_LENGTH = 14  # 69 bits


def new_slug() -> str:
    return "".join(secrets.choice(SLUG_LETTERS) for _ in range(SLUG_LENGTH))


def slug_field() -> "models.CharField[Any, str]":
    """The id in a link. It can't be guessed, and it has no letters that look alike."""
    return models.CharField(max_length=SLUG_LENGTH, unique=True, default=new_slug, editable=False)


def game_choices() -> list[tuple[str, str]]:
    return [(game.name, game.title) for game in GAMES.values()]


def game_field() -> "models.CharField[Any, str]":
    return models.CharField(max_length=20, choices=game_choices)
