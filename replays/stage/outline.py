from bisect import bisect_left, bisect_right

from engine.events import Ending, Event, Opening
from engine.record import Record
from replays.stage.panels import staging_of


class Outline:
    """Where each step falls, and which steps a viewpoint saw. It draws nothing."""

    def __init__(self, record: Record, lens: int | None) -> None:
        self.length = record.config.rounds
        self.round_word = record.game.round_word
        self.rounds: list[int] = []  # by step, from 1; the start is in round 0
        self.seen: list[int] = []
        self.pauses: list[int] = []  # the steps after which tabs are brought up to date
        self.ended = False
        self._lens = lens
        self._table = record.game.table(record.config)
        self._steps_per_round = staging_of(record.game).steps_per_round

    def add(self, event: Event) -> None:
        step = len(self.rounds)
        self._table.apply(event)
        self.rounds.append(self._table.round + 1)
        self.ended = isinstance(event, Ending)
        if self._lens is not None and not self._table.witnessed(self._lens):
            return
        # Where a round's last step was unseen, or couldn't be told as such, the next one stands in.
        overdue = isinstance(event, Opening | Ending) and self.pauses[-1] != self.seen[-1]
        if overdue or self._table.between_rounds():
            self.pauses.append(step)
        self.seen.append(step)

    def position(self, step: int) -> float:
        """How far along the scrubber a step is, from 0 to 1. Each round has an equal column."""
        number = self.rounds[step]
        if not number:
            return 0
        within = (step - bisect_left(self.rounds, number) + 1) / self._steps_per_round
        return round((number - 1 + min(within, 1)) / self.length, 4)

    def nearest(self, step: int) -> int:
        """The last step seen up to this one, or else the first."""
        return self.seen[max(bisect_right(self.seen, step) - 1, 0)]

    def following(self, step: int) -> int:
        return self.seen[min(bisect_right(self.seen, step), len(self.seen) - 1)]

    def end_of_round(self, number: int) -> int:
        """The last move seen so far in a round counted from 1, or in the nearest one."""
        last = bisect_right(self.rounds, max(number, 1)) - 1
        return self.nearest(min(last, len(self.rounds) - 1 - self.ended))

    def last_pause(self, step: int) -> int:
        return self.pauses[bisect_right(self.pauses, step) - 1]

    def destinations(self, step: int) -> dict[str, int]:
        """Where each control leads from a step. `player.js` has the same table."""
        number = self.rounds[step]
        round_ends = [0, *map(self.end_of_round, (number - 1, number, number + 1))]
        return {
            "first": 0,
            "previous_round": max((end for end in round_ends if end < step), default=0),
            "previous": self.nearest(step - 1),
            "next": self.following(step),
            "next_round": min((end for end in round_ends if end > step), default=self.seen[-1]),
            "last": self.seen[-1],
        }
