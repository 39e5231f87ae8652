"""One request to the API, what came of it, and the ledger that both are written in."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from engine.claude.prices import Usage
from engine.text import well_formed


class Outcome(StrEnum):
    ANSWERED = "answered"
    UNUSABLE = "unusable"  # asked again once, with what was wrong
    CUT_OFF = "cut-off"  # asked again once, with twice the room
    BUSY = "busy"  # sent again
    FAILED = "failed"  # the default bot moves
    REJECTED = "rejected"  # the episode ends
    LOST = "lost"  # nobody stayed for the reply; sent again


@dataclass(frozen=True, slots=True)
class Call:
    round: int
    seat: int
    attempt: int
    model: str
    request: str
    worst_cost: float
    time_limit: float  # by when it is settled, unless its runner has died


@dataclass(frozen=True, slots=True)
class Answer:
    outcome: Outcome
    why: str = ""  # fit for spectators: it quotes neither prompt nor reply
    problem: str = ""  # for the model and the policy's owner
    text: str = ""
    response: str = ""  # the HTTP body
    request_id: str = ""
    seconds: float = 0.0
    usage: Usage | None = None  # None: we can't know what was billed


LOST = Answer(Outcome.LOST, "the match stopped waiting for this reply")


def storable(text: str) -> str:
    """Text that any database takes."""
    return well_formed(text).replace("\0", "\ufffd")


class Ledger(Protocol):
    async def reserve(self, call: Call) -> Answer | None:
        """The answer, if this call was made before. None: its worst cost is set aside, so make it.

        Raises `Halt` when there isn't the money.
        """

    async def settle(self, call: Call, answer: Answer, cost: float) -> Answer:
        """Store the answer, unless the call already has one. Returns the one that stands."""
