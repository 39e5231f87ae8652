"""What every game provides. The match loop and the site know a game only through this."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from engine.analysis import Analyst
from engine.errors import BadInput
from engine.events import Event, Json, adapter
from engine.table import AnyTable, Config

# Garble multiplies the seed by about a million, and the product must fit in 64 bits.
MAX_SEED = 9 * 10**12

# From a seat's view and a number to break ties with, to its move.
Decide = Callable[[Any, int], Any]


@dataclass(frozen=True)
class Bot:
    summary: str
    sit: Callable[[AnyTable, int], Decide]

    @classmethod
    def from_view(cls, summary: str, create: Callable[[], Decide]) -> "Bot":
        """A bot that gets nothing but its views.

        It may remember work between moves, but a new one must make the same move from the same
        view, so that a resumed match plays the same.
        """
        return cls(summary, lambda table, seat: create())


@dataclass(frozen=True)
class Dial:
    """A number that tunes one game, such as Garble's noise."""

    name: str
    key: str  # in a replay file's `config`
    help: str
    low: float
    high: float
    default: float


@dataclass(frozen=True)
class Question:
    """One decision in words. For a seat, `rules`, `schema` and each `history` block are fixed."""

    rules: str
    history: Sequence[str]
    now: str
    schema: Json


@dataclass(frozen=True)
class Prompting:
    """How a model plays the game."""

    question: Callable[[Any], Question]
    # From a view and the reply's text to a legal move; raises UnreadableReply or IllegalMove.
    read_reply: Callable[[Any, str], Any]
    starter_name: str
    starter_prompt: str
    waits_per_round: int


@dataclass(frozen=True)
class Game:
    name: str
    title: str
    tagline: str
    protocol: str
    round_word: str
    round_range: range
    default_rounds: int
    table: type[AnyTable]
    event_types: Sequence[type[Event]]
    bots: Mapping[str, Bot]
    default_bot: str
    house_bots: Sequence[str]  # one for each seat
    # Whether the default bot finishes a round in which the clock runs out.
    clock_interrupts: bool
    prompting: Prompting
    analyst: type[Analyst[Any]]
    dials: Sequence[Dial] = ()

    @property
    def seats(self) -> int:
        return self.table.seats

    def configure(
        self, seed: int | None = None, rounds: int | None = None, **dials: float | None
    ) -> Config:
        """Fill in what is None with its default, or raise `BadInput`. A default seed is random."""
        seed = secrets.randbelow(2**31) if seed is None else seed
        if abs(seed) > MAX_SEED:
            raise BadInput(f"seed must be a whole number from {-MAX_SEED:,} to {MAX_SEED:,}")
        rounds = self.default_rounds if rounds is None else rounds
        if rounds not in self.round_range:
            low, high = self.round_range[0], self.round_range[-1]
            aside = "" if self.round_word == "round" else " (rounds)"
            raise BadInput(
                f"{self.round_word}s{aside} must be from {low} to {high} in {self.title}"
            )
        values = {}
        for dial in self.dials:
            given = dials.pop(dial.name, None)
            values[dial.name] = dial.default if given is None else float(given)
            if not dial.low <= values[dial.name] <= dial.high:
                raise BadInput(f"{dial.name} must be from {dial.low:g} to {dial.high:g}")
        for name, given in dials.items():
            if given is not None:
                raise BadInput(f"{self.title} has no {name} setting")
        return Config(seed, rounds, values)

    def read_event(self, raw: Json) -> Event:
        """Raises `BadInput` for an unknown kind, and `ValidationError` for a bad field."""
        kind = raw.get("kind")
        for event_type in self.event_types:
            if event_type.kind == kind:
                return adapter(event_type).validate_python(raw)
        raise BadInput(f"{self.title} has no event of kind {kind!r:.40}")
