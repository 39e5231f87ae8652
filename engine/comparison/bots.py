"""Plays a comparison between bots on every core, and stores nothing."""

import multiprocessing
import os
import signal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.comparison.outcomes import Outcome, seat_outcomes
from engine.comparison.plan import Plan
from engine.events import Event
from engine.match import play_bots
from engine.record import Record

MAX_EPISODES = 200_000
EPISODES_WORTH_A_PROCESS = 100
EPISODES_TO_A_TASK = 40


@dataclass(frozen=True)
class BotComparison:
    plan: Plan[str]
    history: Sequence[Event] = ()  # up to the plan's position

    def outcomes(self, seeds: int) -> Iterator[dict[int, Outcome]]:
        """For each seed from 0, in order."""
        tables = len(self.plan.tables)
        workers = min(_cores(), seeds, seeds * tables // EPISODES_WORTH_A_PROCESS)
        if workers < 2:
            yield from map(self._play_seed, range(seeds))
            return
        deaf_to_ctrl_c = signal.signal, (signal.SIGINT, signal.SIG_IGN)
        with multiprocessing.get_context("spawn").Pool(workers, *deaf_to_ctrl_c) as pool:
            yield from pool.imap(self._play_seed, range(seeds), 1 + EPISODES_TO_A_TASK // tables)

    def events(self, seed: int, table: int) -> list[Event]:
        config, salt = self.plan.luck(seed)
        state = Record(self.plan.game, config, (), self.history).table()
        return play_bots(self.plan.game, state, self.plan.tables[table], salt).events

    def _play_seed(self, seed: int) -> dict[int, Outcome]:
        plan, outcomes = self.plan, {}
        for table, names in enumerate(plan.tables):
            record = Record(plan.game, plan.luck(seed)[0], names, self.events(seed, table))
            outcomes[table] = Outcome(seat_outcomes(plan, table, record))
        return outcomes


def _cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)  # only Linux has it
    return len(allowed(0)) if allowed else os.cpu_count() or 1
