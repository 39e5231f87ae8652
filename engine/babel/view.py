"""What a seat knows and does, all in its own glyphs."""

from dataclasses import dataclass

TOKENS = 16
MAX_TOKENS = 8
MAX_NOTES = 600


@dataclass(frozen=True, slots=True)
class PastRound:
    round: int
    partner: str
    target: int
    message: str  # one glyph for each token
    pick: int
    picked: int
    lineup: tuple[int, ...] | None  # only where the seat listened

    @property
    def spoke(self) -> bool:
        return self.lineup is None

    @property
    def correct(self) -> bool:
        return self.picked == self.target


@dataclass(frozen=True, slots=True)
class Speaking:
    partner: str
    target: int
    message: str | None = None  # once it is sent


@dataclass(frozen=True, slots=True)
class Listening:
    partner: str
    message: str | None = None  # with the lineup, once the partner has spoken
    lineup: tuple[int, ...] | None = None


@dataclass(frozen=True, slots=True)
class BabelView:
    alias: str
    partners: tuple[str, ...]
    round: int
    rounds: int
    alphabet: str  # in the same order for every seat, so the order says nothing of tokens
    notes: str
    history: tuple[PastRound, ...]
    task: Speaking | Listening | None  # None once the seat's round is in `history`


@dataclass(frozen=True, slots=True)
class Message:
    glyphs: str
    notes: str = ""


@dataclass(frozen=True, slots=True)
class Choice:
    pick: int
    notes: str = ""


BabelMove = Message | Choice
