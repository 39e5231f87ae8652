"""The hosted leagues' default bot: a fixed code, and a count of what each token went with."""

from engine.babel.rules import BabelTable
from engine.babel.scenes import FEATURES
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
            shape, colour, count = FEATURES[task.target]
            return Message(self.script[shape] + self.script[colour] + self.script[count])
        assert isinstance(task, Listening) and task.message and task.lineup
        for past in view.history[self.rounds_counted :]:
            shape, colour, count = FEATURES[past.target]
            for glyph in past.message:
                counts = self.counts[glyph]
                counts[shape] += 1
                counts[colour] += 1
                counts[count] += 1
        self.rounds_counted = len(view.history)
        worths = [0] * len(task.lineup)
        for card, scene in enumerate(task.lineup):
            shape, colour, count = FEATURES[scene]
            for glyph in task.message:
                counts = self.counts[glyph]
                worths[card] += counts[shape] + counts[colour] + counts[count]
        best = max(worths)
        tied = [card for card, worth in enumerate(worths) if worth == best]
        return Choice(tied[luck % len(tied)])
