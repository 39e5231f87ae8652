"""The state of one episode, and the one way in which it moves on."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from engine.errors import IllegalMove
from engine.events import Ending, Event, Json, Opening, Reason, Start
from engine.rng import Rng

ALIASES = (
    *("Sprocket", "Gizmo", "Ratchet", "Widget", "Bolt"),
    *("Piston", "Flywheel", "Rivet", "Tinker", "Gasket"),
)


@dataclass(frozen=True, slots=True)
class Config:
    """All that decides an episode but its moves. `Game.configure` makes a checked one."""

    seed: int
    rounds: int
    dials: Mapping[str, float] = field(default_factory=dict)


class View(Protocol):
    """Exactly what one seat may know. Each game has its own frozen dataclass."""

    @property
    def round(self) -> int: ...

    @property
    def notes(self) -> str: ...


V = TypeVar("V", bound=View)
M = TypeVar("M")


def aliases_for(seed: int, seats: int) -> tuple[str, ...]:
    return tuple(Rng(6779 * seed + 31).shuffled(list(ALIASES))[:seats])


class Table(ABC, Generic[V, M]):
    """A game in progress. Its state is a fold over `events`, so any prefix of a log restores it.

    Each seat decides once in a round. Seats decide in any order, and `submit` holds their moves
    until `advance` reaches them in the log's order.
    """

    seats: ClassVar[int]

    def __init__(self, config: Config) -> None:
        self.config = config
        self.aliases = aliases_for(config.seed, self.seats)
        self.events: list[Event] = []
        self.round = -1
        self.reason: Reason | None = None
        self.out_of_time = False
        self.held: dict[int, tuple[M, bool]] = {}

    def submit(self, seat: int, move: M, *, scripted: bool) -> None:
        """Hold a seat's move for this round, or raise `IllegalMove` and change nothing."""
        if seat not in self.due():
            raise IllegalMove(f"seat {seat} has no move to make now")
        self.check(seat, move)
        self.held[seat] = move, scripted

    def advance(self) -> Event | None:
        """Log and return the next event. None: the episode is over, or waits for a move."""
        if self.reason:
            return None
        event = self.next_in_round() if self.events else Start()
        if event is None and self.between_rounds():
            if self.round + 1 == self.config.rounds:
                event = self.ending(Reason.COMPLETE)
            elif self.out_of_time:
                event = self.ending(Reason.DEADLINE)
            else:
                event = self.opening(self.round + 1)
        if event:
            self.apply(event)
        return event

    def apply(self, event: Event) -> None:
        """Take in an event that the rules produced, now or earlier. It is not checked."""
        self.events.append(event)
        if isinstance(event, Opening):
            self.round += 1
            self.held.clear()
        elif isinstance(event, Ending):
            self.reason = event.text
        self.absorb(event)

    # Playing

    @abstractmethod
    def due(self) -> Sequence[int]:
        """The seats that can decide now and have no move held."""

    @abstractmethod
    def decision_view(self, seat: int) -> V:
        """What a seat that is due decides from. The same after a restore in mid-round."""

    @abstractmethod
    def check(self, seat: int, move: M) -> None:
        """Raise `IllegalMove` unless the seat may make this move."""

    @abstractmethod
    def between_rounds(self) -> bool:
        """True before the first round, and once the current one has all its events."""

    @abstractmethod
    def opening(self, index: int) -> Opening: ...

    @abstractmethod
    def next_in_round(self) -> Event | None:
        """The round's next event, if the held moves settle it."""

    @abstractmethod
    def ending(self, reason: Reason) -> Ending: ...

    @abstractmethod
    def absorb(self, event: Event) -> None:
        """Bring the game's own state up to date with the event just logged."""

    # Watching

    @abstractmethod
    def view(self, seat: int) -> V:
        """What a seat knows after the last logged event."""

    @abstractmethod
    def witnessed(self, seat: int) -> bool:
        """Whether the last logged event told this seat anything."""

    @abstractmethod
    def scores(self) -> list[float]:
        """Each seat's score so far."""

    # Replay files

    @abstractmethod
    def config_json(self) -> Json: ...

    @abstractmethod
    def results_json(self) -> Json:
        """The file's `results`, but for `names`."""

    @abstractmethod
    def submit_recorded(self, events: Sequence[Event], step: int) -> None:
        """Submit the move that `events[step]` records, if it records one that is due."""

    def disagreement(self, derived: Event, recorded: Event, key: str) -> str | None:
        """The game's own words for a file's event that differs from the rules' at `key`."""
        return None


AnyTable = Table[Any, Any]
