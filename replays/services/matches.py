"""Starts matches for people: from the form, the API or the command line."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User

from engine.errors import BadInput
from engine.game import Game
from engine.record import HANDOVER, Record, latest_player
from engine.table import Config
from replays.entrants import Entrant, table_filled
from replays.models.episodes import Episode, Seat, Source, Visibility
from replays.selectors.episodes import episode_record
from replays.selectors.spending import models_check
from replays.services.episodes import episode_create

READING_PACE = 2
MAX_PACE = 60.0
MAX_AMOUNT = 999_999  # of dollars or seconds; a budget's column holds no more


def match_start(
    *,
    game: Game,
    config: Config,
    entrants: Sequence[Entrant],
    owner: User | None,
    history: Record | None = None,
    **fields: Any,
) -> Episode:
    """Queue a match, or raise `BadInput` with why it can't be played. `fields` are `Episode`'s."""
    entrants = table_filled(game, entrants)
    if not owner and any(entrant.version for entrant in entrants):
        raise BadInput("seats: sign in to seat a policy, since its moves cost money")
    if not owner and fields.get("visibility") == Visibility.PRIVATE:
        raise BadInput("visibility: sign in to make a private match")
    pace_check(fields.get("pace", 0))
    models_check(entrants)
    record = history or Record(game, config, [entrant.name for entrant in entrants], [])
    return episode_create(record=record, entrants=entrants, owner=owner, **fields)


def match_branch(
    *, parent: Episode, round_index: int, entrants: Sequence[Entrant], **fields: Any
) -> Episode:
    """Queue a match that has `parent`'s history up to a round, counted from 0, and plays on."""
    named = [
        replace(entrant, name=_name_after(seat, entrant))
        for entrant, seat in zip(entrants, parent.seats.all(), strict=True)
    ]
    return match_start(
        game=parent.rules,
        config=parent.config,
        entrants=named,
        history=position_of(parent, round_index),
        parent=parent,
        branch_round=round_index,
        **{"source": Source.BRANCH, **fields},
    )


def pace_check(pace: float) -> None:
    if not 0 <= pace <= MAX_PACE:
        raise BadInput(f"pace must be from 0 to {MAX_PACE:g} seconds")


def position_of(episode: Episode, round_index: int) -> Record:
    record = episode_record(episode)
    word, opened = episode.rules.round_word, len(record.rounds())
    if not opened:
        raise BadInput(f"this episode has no {word} to start from")
    if not 0 <= round_index < opened:
        raise BadInput(f"{word} must be from 1 to {opened} in this episode")
    return record.before_round(round_index)


def _name_after(seat: Seat, entrant: Entrant) -> str:
    playing = latest_player(seat.name)
    unchanged = entrant.version == seat.version if entrant.version else entrant.bot == playing
    return seat.name if unchanged else f"{seat.name}{HANDOVER}{entrant.name}"
