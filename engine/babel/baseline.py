"""The hosted leagues' default bot: a fixed code, and a count of what each token went with."""

from engine.babel.rules import BabelTable
from engine.babel.scenes import VALUES
from engine.babel.view import BabelMove, BabelView, Choice, Listening, Message, Speaking
from engine.table import AnyTable


class Baseline:
    """The one player that works on token ids, so it is given its seat's glyph for each."""

    def __init__(self, table: AnyTable, seat: int) -> None:
        assert isinstance(table, BabelTable)
        self.script = table.scripts[seat]
        self.counts = {glyph: [0] * 12 for glyph in self.script}
        self.rounds_counted = 0

    def __call__(self, view: BabelView, luck: int) -> BabelMove:
        task = view.task
        if isinstance(task, Speaking):
            shape, colour, count = VALUES[task.target]
            return Message(self.script[shape] + self.script[4 + colour] + self.script[8 + count])
        assert isinstance(task, Listening) and task.message and task.lineup
        for past in view.history[self.rounds_counted :]:
            shape, colour, count = VALUES[past.target]
            for glyph in past.message:
                counts = self.counts[glyph]
                counts[shape] += 1
                counts[4 + colour] += 1
                counts[8 + count] += 1
        self.rounds_counted = len(view.history)
        totals = list(map(sum, zip(*map(self.counts.__getitem__, task.message), strict=True)))
        worths = [
            totals[shape] + totals[4 + colour] + totals[8 + count]
            for shape, colour, count in map(VALUES.__getitem__, task.lineup)
        ]
        best = max(worths)
        tied = [card for card, worth in enumerate(worths) if worth == best]
        return Choice(tied[luck % len(tied)])
