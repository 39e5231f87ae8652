"""Lays a question out as the body of a request, with what changes last, for the cache's sake."""

import json
from dataclasses import dataclass

from engine.claude.prices import Price
from engine.events import Json
from engine.game import Question
from engine.text import clip, well_formed

CACHED = {"cache_control": {"type": "ephemeral"}}
# The API adds instructions of its own to a request that has a schema.
HIDDEN_TOKENS = 1000
QUOTED_REPLY = 2000


@dataclass(frozen=True)
class Effort:
    max_tokens: int
    deadline: float  # seconds for one move, retries included
    # Guesses, for estimates.
    usual_tokens: int
    usual_seconds: float


EFFORTS = {
    "low": Effort(2000, 45, 300, 4),
    "medium": Effort(4000, 90, 800, 10),
    "high": Effort(8000, 180, 2000, 25),
}


@dataclass(frozen=True)
class Brief:
    """All that makes one model seat differ from another."""

    prompt: str
    model: str
    effort: str
    price: Price


def request_body(brief: Brief, question: Question, max_tokens: int, correction: str = "") -> str:
    system = [question.rules, f"Your player's instructions:\n\n{brief.prompt}"]
    latest = [question.now, correction] if correction else [question.now]
    body = {
        "model": brief.model,
        "output_config": {
            "effort": brief.effort,
            "format": {"type": "json_schema", "schema": question.schema},
        },
        "system": _cached(_blocks(*system)),
        "messages": [
            {"role": "user", "content": _cached(_blocks(*question.history)) + _blocks(*latest)}
        ],
        "max_tokens": max_tokens,
    }
    return well_formed(json.dumps(body, ensure_ascii=False, separators=(",", ":")))


def worst_cost(brief: Brief, body: str, max_tokens: int) -> float:
    """No token is shorter than a byte, so a call can't cost more than this."""
    return brief.price.ceiling(len(body.encode()) + HIDDEN_TOKENS, max_tokens)


def correction_for(reply: str, problem: str) -> str:
    return (
        f"You have already given this answer:\n{clip(reply, QUOTED_REPLY)}\n\n"
        f"It could not be used: {problem}. Answer again, with that put right."
    )


def _blocks(*texts: str) -> list[Json]:
    return [{"type": "text", "text": text} for text in texts]


def _cached(blocks: list[Json]) -> list[Json]:
    return [*blocks[:-1], blocks[-1] | CACHED] if blocks else []
