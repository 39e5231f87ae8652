"""Guesses what a seat will cost, from the size of the questions in a match between bots."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.claude.prices import Usage
from engine.claude.request import EFFORTS, HIDDEN_TOKENS, Brief
from engine.game import Game
from engine.match import Bots

BYTES_PER_TOKEN = 3
NOTES_BYTES = 500


@dataclass(frozen=True)
class Size:
    """Of one question, in bytes."""

    steady: int  # what the next question repeats, and so is cached
    fresh: int


def question_sizes(game: Game, rounds: int) -> list[Size]:
    """One seat's, in each round."""
    table = game.table(game.configure(0, rounds))
    bots, sizes = Bots(game, table, [game.default_bot] * game.seats), []
    while not table.reason:
        for seat in () if table.advance() else table.due():
            if seat == 0:
                question = game.prompting.question(table.decision_view(seat))
                steady = "".join([str(question.schema), question.rules, *question.history])
                sizes.append(Size(len(steady.encode()), len(question.now.encode()) + NOTES_BYTES))
            bots.move(seat)
    return sizes


def usual_cost(brief: Brief, sizes: Sequence[Size]) -> float:
    """With no retries, and a cache that works."""
    cost, cached = 0.0, 0
    for size in sizes:
        steady = (size.steady + len(brief.prompt.encode())) // BYTES_PER_TOKEN
        output = EFFORTS[brief.effort].usual_tokens
        cost += brief.price.cost(
            Usage(size.fresh // BYTES_PER_TOKEN, output, steady - cached, cached)
        )
        cached = steady
    return cost


def usual_reservation(brief: Brief, size: Size) -> float:
    prompt = size.steady + size.fresh + len(brief.prompt.encode()) + HIDDEN_TOKENS
    return brief.price.ceiling(prompt, EFFORTS[brief.effort].max_tokens)
