"""A `Thinker` that asks Claude for each move."""

import asyncio
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from engine.claude.calls import LOST, Answer, Call, Ledger, Outcome, storable
from engine.claude.gateway import LONGEST_WAIT, Gateway
from engine.claude.prices import Usage
from engine.claude.request import EFFORTS, Brief, correction_for, request_body, worst_cost
from engine.clock import Clock
from engine.errors import IllegalMove, UnreadableReply
from engine.game import Game
from engine.match import Cause, Halt, NoMove
from engine.table import View

RESENDS = 2
BACKOFF_SECONDS = 0.5
SHORTEST_QUOTE = 16
UNSENT = replace(LOST, usage=Usage())
PAUSED = Answer(Outcome.BUSY, "the API has asked for a long pause in calls", usage=Usage())


@dataclass(frozen=True)
class ClaudeSeat:
    """What it does next depends only on the answers so far, so stored ones replay the same."""

    game: Game
    seat: int
    brief: Brief
    clock: Clock
    gateway: Gateway
    ledger: Ledger

    async def __call__(self, view: View) -> Any:
        question = self.game.prompting.question(view)
        effort = EFFORTS[self.brief.effort]
        max_tokens, seconds_left, correction = effort.max_tokens, effort.deadline, ""
        seen: Counter[Outcome] = Counter()
        while True:
            body = request_body(self.brief, question, max_tokens, correction)
            worst = worst_cost(self.brief, body, max_tokens)
            limit = seconds_left + LONGEST_WAIT
            call = Call(view.round, self.seat, seen.total(), self.brief.model, body, worst, limit)
            answer = await self._buy(call, view, seconds_left)
            seconds_left -= answer.seconds
            seen[answer.outcome] += 1
            may_retry = seen[Outcome.UNUSABLE] + seen[Outcome.CUT_OFF] == 1
            match answer.outcome:
                case Outcome.ANSWERED:
                    return self.game.prompting.read_reply(view, answer.text)
                case Outcome.REJECTED:
                    raise Halt(Cause.REFUSED, answer.why)
                case Outcome.LOST:
                    pass
                case _ if seconds_left <= 0:
                    raise NoMove(answer.why)
                case Outcome.UNUSABLE if may_retry:
                    correction = answer.problem and correction_for(answer.text, answer.problem)
                case Outcome.CUT_OFF if may_retry:
                    max_tokens *= 2
                case Outcome.BUSY if seen[Outcome.BUSY] <= RESENDS:
                    await asyncio.sleep(BACKOFF_SECONDS * seen[Outcome.BUSY])
                case _:
                    raise NoMove(answer.why)

    async def _buy(self, call: Call, view: View, deadline: float) -> Answer:
        async with self.gateway.slots:
            if stored := await self.ledger.reserve(call):
                return stored
            answer = UNSENT
            try:
                if await self.gateway.ready():
                    answer = LOST
                    answer = await self.gateway.send(call.request, deadline, self.clock)
                    answer = self._judged(answer, view)
                else:
                    answer = PAUSED
            finally:  # a cancelled call is settled too
                cost = self.brief.price.cost(answer.usage) if answer.usage else call.worst_cost
                answer = await self.ledger.settle(call, answer, cost)
            return answer

    def _judged(self, answer: Answer, view: View) -> Answer:
        if answer.outcome is Outcome.REJECTED and _quotes(answer.why, self.brief.prompt):
            return replace(answer, why="the API rejected the request, quoting a private prompt")
        try:
            if answer.outcome is Outcome.ANSWERED:
                self.game.prompting.read_reply(view, answer.text)
        except (UnreadableReply, IllegalMove) as error:
            fault = "was against the rules" if isinstance(error, IllegalMove) else "held no move"
            why = f"the model's reply {fault}"
            return replace(answer, outcome=Outcome.UNUSABLE, why=why, problem=storable(str(error)))
        return answer


def _quotes(message: str, prompt: str) -> bool:
    width = min(max(len(prompt), SHORTEST_QUOTE // 2), SHORTEST_QUOTE)
    return any(message[at : at + width] in prompt for at in range(len(message) - width + 1))
