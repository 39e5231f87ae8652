"""Which episodes each seed of a comparison needs."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle, islice
from typing import Generic, TypeVar

from engine.errors import BadInput
from engine.game import Game
from engine.registry import GAMES
from engine.table import Config
from engine.text import counted

P = TypeVar("P", bound=Hashable)

MAX_CANDIDATES = 8


@dataclass(frozen=True, slots=True)
class Position:
    """Where each try takes up a recorded episode."""

    round: int  # from 0
    seat: int


@dataclass(frozen=True, slots=True)
class Sitting:
    """One episode of a candidate's: which of the plan's tables, and the seats that it has."""

    table: int
    seats: tuple[int, ...]


@dataclass(frozen=True)
class Plan(Generic[P]):
    """With no field, each candidate fills the table. From a position, a seed numbers a try."""

    game_name: str
    config: Config
    candidates: Sequence[P]
    field: Sequence[P]
    position: Position | None = None

    def __post_init__(self) -> None:
        if not 2 <= len(self.candidates) <= MAX_CANDIDATES:
            raise BadInput(f"candidates: name from 2 to {MAX_CANDIDATES}")
        if len(self.field) >= self.game.seats:
            raise BadInput(
                f"field: {self.game.title} has {self.game.seats - 1} other seats, "
                f"but {len(self.field)} are named"
            )

    @property
    def game(self) -> Game:
        return GAMES[self.game_name]

    @property
    def first_round(self) -> int:
        return self.position.round if self.position else 0

    @property
    def unit(self) -> str:
        return "try" if self.position else "seed"

    @property
    def units(self) -> str:
        return "tries" if self.position else "seeds"

    def counted(self, seeds: int) -> str:
        return counted(seeds, self.unit, self.units)

    @cached_property
    def tables(self) -> list[tuple[P, ...]]:
        """Who sits where in each episode of a seed. One that comes up twice is played once."""
        every = (self._table(who, seats) for who in self.candidates for seats in self._places)
        return list(dict.fromkeys(every))

    @cached_property
    def sittings(self) -> list[list[Sitting]]:
        """By candidate, each in the same order of seats."""
        return [
            [Sitting(self.tables.index(self._table(who, seats)), seats) for seats in self._places]
            for who in self.candidates
        ]

    def seats_scored(self, table: int) -> set[int]:
        return {s for own in self.sittings for it in own if it.table == table for s in it.seats}

    def luck(self, seed: int) -> tuple[Config, int]:
        """An episode's configuration, and the salt for its bots."""
        return (self.config, seed) if self.position else (replace(self.config, seed=seed), 0)

    def check_size(self, seeds: int, max_episodes: int, of_what: str) -> None:
        most = max_episodes // len(self.tables)
        if not 1 <= seeds <= most:
            raise BadInput(
                f"seeds must be from 1 to {most:,}: each takes "
                f"{counted(len(self.tables), 'episode')}, and {of_what} may have {max_episodes:,}"
            )

    @property
    def _places(self) -> list[tuple[int, ...]]:
        seats = range(self.game.seats)
        if not self.field:
            return [tuple(seats)]
        return [(self.position.seat,)] if self.position else [(seat,) for seat in seats]

    def _table(self, candidate: P, seats: tuple[int, ...]) -> tuple[P, ...]:
        others = list(islice(cycle(self.field or [candidate]), self.game.seats - 1))
        return (*others[: seats[0]], candidate, *others[seats[0] :])
