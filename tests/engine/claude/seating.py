"""Seats Claude at a table, with a ledger in memory."""

from engine.claude.prices import DEFAULT_MODEL, PRICES
from engine.claude.request import Brief
from engine.claude.seat import ClaudeSeat
from engine.clock import Clock
from engine.match import Match
from tests.model_seats import PROMPT


class Notebook:
    def __init__(self):
        self.calls, self.answers, self.costs = {}, {}, {}

    async def reserve(self, call):
        key = call.round, call.seat, call.attempt
        self.calls[key] = call
        return self.answers.get(key)

    async def settle(self, call, answer, cost):
        key = call.round, call.seat, call.attempt
        self.answers[key], self.costs[key] = answer, cost
        return answer

    @property
    def outcomes(self):
        return [answer.outcome for answer in self.answers.values()]


def brief(prompt=PROMPT, model=DEFAULT_MODEL):
    return Brief(prompt, model, "low", PRICES[DEFAULT_MODEL])


def first_move(game, gateway, ledger=None, clock=None, **policy):
    """Asks for the first move of an episode."""
    table = game.table(game.configure(seed=7))
    while not table.due():
        table.advance()
    seat = table.due()[0]
    thinker = ClaudeSeat(
        game, seat, brief(**policy), clock or Clock(), gateway, ledger or Notebook()
    )
    return thinker(table.decision_view(seat))


async def play(game, gateway, ledger=None, *, rounds=None, clock=None):
    """Claude in every seat, each with a prompt of its own. Returns the match and its steps."""
    ledger, clock, steps = ledger or Notebook(), clock or Clock(), []
    table = game.table(game.configure(seed=7, rounds=rounds or game.round_range[0]))
    seats = [
        ClaudeSeat(game, seat, brief(f"secret-prompt-{seat}"), clock, gateway, ledger)
        for seat in range(game.seats)
    ]

    async def record(new):
        steps.extend(new)

    match = Match(game, table, seats, clock)
    await match.run(record)
    return match, steps
