from dataclasses import dataclass

from engine.events import Ending, MoveEvent, Opening, Reason, Start, Wire


@dataclass(frozen=True, slots=True)
class Pair(Wire):
    speaker: int
    listener: int
    target: int
    lineup: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Round(Opening):
    kind = "round"
    round: int
    pairs: tuple[Pair, ...]


class PairMove(MoveEvent):
    __slots__ = ()
    pair: int
    other: int
    text: str | None  # the seat's notes after the move

    def written(self) -> tuple[str, ...]:
        return (self.text,) if self.text else ()


@dataclass(frozen=True, slots=True)
class Speak(PairMove):
    kind = "speak"
    round: int
    pair: int
    seat: int
    other: int
    tokens: tuple[int, ...]
    scripted: bool
    text: str | None = None


@dataclass(frozen=True, slots=True)
class Pick(PairMove):
    kind = "pick"
    round: int
    pair: int
    seat: int
    other: int
    pick: int
    correct: bool
    scripted: bool
    text: str | None = None


@dataclass(frozen=True, slots=True)
class End(Ending):
    round: int
    text: Reason


EVENT_TYPES = (Speak, Pick, Round, Start, End)
