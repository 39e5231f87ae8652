from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from engine.analysis import Analyst
from engine.events import Ending, Event, Opening
from engine.game import Game
from engine.table import AnyTable, Config

# In a branch, a seat that changed hands is named "before→after".
HANDOVER = "→"


def latest_player(policy_name: str) -> str:
    return policy_name.rpartition(HANDOVER)[2]


@dataclass(frozen=True)
class Record:
    """An episode as far as it has gone. Everything else about it is derived from this."""

    game: Game
    config: Config
    policy_names: Sequence[str]
    events: Sequence[Event]
    # By step: why a bot made that move in a model's place.
    fallbacks: Mapping[int, str] = field(default_factory=dict)

    @property
    def ending(self) -> Ending | None:
        return self.events[-1] if self.events and isinstance(self.events[-1], Ending) else None

    def table(self) -> AnyTable:
        """The state after the last event, in time linear in the log."""
        table = self.game.table(self.config)
        for event in self.events:
            table.apply(event)
        return table

    def analyst(self) -> Analyst[Any]:
        """The analysis after the last event, in time linear in the log."""
        analyst = self.game.analyst(self.game.table(self.config))
        for step, event in enumerate(self.events):
            analyst.follow(event, self.fallbacks.get(step))
        return analyst

    def rounds(self) -> list[range]:
        """The steps of each round that has opened: its opening, to its last move so far."""
        edges = [step for step, event in enumerate(self.events) if isinstance(event, Opening)]
        return list(map(range, edges, [*edges[1:], len(self.events) - bool(self.ending)]))

    def scores_by_round(self) -> list[list[float]]:
        """Each seat's score after each round, or as far as the current one has gone."""
        table, scores = self.game.table(self.config), []
        for steps in self.rounds():
            for event in self.events[len(table.events) : steps.stop]:
                table.apply(event)
            scores.append(table.scores())
        return scores

    def before_round(self, index: int) -> "Record":
        """The history up to the opening of a round, counted from 0, to play on from."""
        cut = self.rounds()[index].start + 1
        fallbacks = {step: why for step, why in self.fallbacks.items() if step < cut}
        return Record(self.game, self.config, self.policy_names, self.events[:cut], fallbacks)
