"""Where each score came from."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.garble.insights.stories import Attempt
from engine.garble.rules import GarbleTable
from engine.garble.words import Trade


@dataclass(frozen=True, slots=True)
class Split:
    """Credits at the latest prices. The parts add up to the portfolio minus the hold, exactly."""

    trading: int  # every deal as if it had settled on the terms said
    won: int  # what deals on other terms added to that
    lost: int  # and what they took away; never positive
    premium: int
    steps: tuple[int, ...]  # the seat's deals

    @property
    def total(self) -> int:
        return self.trading + self.won + self.lost + self.premium


def split_score(table: GarbleTable, attempts: Sequence[Attempt], seat: int) -> Split:
    def margin(attempt: Attempt, trade: Trade) -> int:
        return attempt.bought(seat, trade) * (table.prices[trade.commodity] - trade.price)

    as_said, swings, steps = [], [], []
    for attempt in attempts:
        if attempt.ticket and attempt.deal and seat in (attempt.deal.seller, attempt.deal.buyer):
            as_said.append(margin(attempt, attempt.ticket.terms))
            swings.append(margin(attempt, attempt.confirm) - as_said[-1])
            steps.append(attempt.step + 1)
    return Split(
        trading=sum(as_said),
        won=sum(swing for swing in swings if swing > 0),
        lost=sum(swing for swing in swings if swing < 0),
        premium=table.world.contracts[seat].bonus(table.books.units[seat]),
        steps=tuple(steps),
    )
