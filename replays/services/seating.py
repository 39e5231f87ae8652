"""Turns the names that people type into entrants."""

import os.path
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from engine.errors import BadInput
from engine.game import Game
from engine.text import clip, listed
from replays.entrants import Entrant
from replays.models.policies import Policy, PolicyVersion
from replays.selectors.spending import models_check
from replays.services.policies import Draft, starter_of, version_from_file, version_holding

STORED = re.compile(r"(?P<name>[^:]+)(:(?P<number>[0-9]{1,9}))?")


def entrant_named(
    game: Game, name: str, *, owner: User | None, files: bool = False, field: str = "seats"
) -> Entrant:
    """A bot, `NAME`, `NAME:3` or, with `files`, a prompt file's path; `@MODEL` may follow.

    Raises `BadInput`, headed by `field`, and then has stored nothing.
    """
    if name in game.bots:
        return Entrant.of_bot(name)
    try:
        with transaction.atomic():
            entrant = Entrant.of_version(_version_named(game, name, owner, files))
            models_check([entrant])
    except BadInput as error:
        raise BadInput(f"{field}: {error}") from None
    return entrant


@transaction.atomic
def entrants_named(
    game: Game,
    names: Iterable[str],
    *,
    owner: User | None,
    files: bool = False,
    field: str = "seats",
) -> list[Entrant]:
    """As `entrant_named`. If one name is refused, nothing is stored for the others either."""
    return [entrant_named(game, name, owner=owner, files=files, field=field) for name in names]


def _version_named(game: Game, text: str, owner: User | None, files: bool) -> PolicyVersion:
    name, model = text, None
    if "@" in text and not (files and _file_at(text)):
        name, _, model = text.rpartition("@")
        if not 0 < len(model) <= 100 or not model.isprintable():
            raise BadInput(f"{_quoted(text)} needs a model's name after the @")
    if name in game.bots:
        raise BadInput(f"{name} is a bot, so it takes no @MODEL")
    if files and owner and (path := _file_at(name)):
        model = model or settings.DEFAULT_MODEL
        return version_from_file(game=game, path=path, model=model, owner=owner)
    version = _stored(game, name, owner)
    if not version:
        raise BadInput(f"{_quoted(name)} is unknown; {_accepted(game, files)}")
    if model in (None, version.model):
        return version
    return version_holding(policy=version.policy, draft=replace(Draft.of(version), model=model))


def _stored(game: Game, text: str, owner: User | None) -> PolicyVersion | None:
    parts = STORED.fullmatch(text) if text.isprintable() else None
    if not parts:
        return None
    is_starter = parts["name"] == game.prompting.starter_name
    if not owner:
        if is_starter:
            raise BadInput(f"sign in to seat {parts['name']}, since its moves cost money")
        return None
    policy = Policy.objects.filter(owner=owner, game=game.name, name=parts["name"]).first()
    policy = policy or (starter_of(game) if is_starter else None)
    if not policy:
        return None
    if policy.archived:
        raise BadInput(f"{policy} is archived; restore it on its page to play it")
    number = int(parts["number"] or policy.current_number)
    if version := policy.versions.filter(number=number).first():
        return version
    raise BadInput(f"{policy} has no version {number}; its newest is {policy.versions.count()}")


def _file_at(text: str) -> Path | None:
    # Unlike pathlib's, these never raise, whatever was typed.
    path = os.path.expanduser(text)  # noqa: PTH111
    return Path(path) if os.path.isfile(path) else None  # noqa: PTH113


def _accepted(game: Game, files: bool) -> str:
    kinds = [
        f"a {game.title} bot ({listed(game.bots, 'or')})",
        f"the starter {game.prompting.starter_name}",
        f"one of your {game.title} policies (NAME or NAME:3)",
        *(["the path of a prompt file"] if files else []),
    ]
    return f"give {listed(kinds, 'or')}"


def _quoted(text: str) -> str:
    return repr(clip(text, 200))
