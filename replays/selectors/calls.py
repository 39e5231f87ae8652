"""Reads an episode's model calls: counts for everyone, and contents for those who may see them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Q, Sum

from engine.claude.calls import Outcome
from engine.events import MoveEvent, Opening
from engine.record import Record
from replays.models.calls import ModelCall
from replays.models.episodes import Episode, Seat, Visitor
from replays.selectors.episodes import episode_owned_by, episode_record
from replays.selectors.spending import dollars


@dataclass(frozen=True)
class ModelMove:
    """A step that records a decision for which a model was called."""

    step: int
    round: int
    seat: int
    fallback: str | None


@dataclass(frozen=True)
class SeatCalls:
    seat: Seat
    alias: str
    calls: int
    retries: int
    fallbacks: int
    cost: str | None  # for the episode's owner
    first_step: int | None  # for those who may open the calls


@dataclass(frozen=True)
class CallsBySeat:
    seats: Sequence[SeatCalls]
    cost: str | None


@dataclass(frozen=True)
class OpenedCall:
    call: ModelCall
    request: str
    cost: str | None

    @property
    def parts(self) -> dict[str, str]:
        """The request's text, as the model reads it."""
        body = json.loads(self.request)
        blocks = body["messages"][0]["content"]
        cut = next((i + 1 for i, block in enumerate(blocks) if "cache_control" in block), 0)
        rules, prompt = (block["text"] for block in body["system"])
        history, now = (
            "\n\n".join(b["text"] for b in part) for part in (blocks[:cut], blocks[cut:])
        )
        return {"rules": rules, "prompt": prompt, "history": history, "now": now}

    @property
    def was_used(self) -> bool:
        return self.call.outcome == Outcome.ANSWERED


def seats_open_to(*, episode: Episode, visitor: Visitor) -> set[int]:
    """The seats whose raw calls this visitor may read."""
    allowed = Q(version__policy__published=True)
    if visitor.is_authenticated:
        allowed |= Q(version__policy__owner=visitor)
    return set(episode.seats.filter(allowed).values_list("index", flat=True))


def model_moves(episode: Episode) -> list[ModelMove]:
    called = set(episode.calls.values_list("round", "seat"))
    moves = _moves(episode_record(episode)) if called else []
    return [move for move in moves if (move.round, move.seat) in called]


def calls_by_seat(*, episode: Episode, visitor: Visitor) -> CallsBySeat | None:
    """For templates/calls/_by_seat.html. None: no policy plays in this episode."""
    seats = [seat for seat in episode.seats.all() if seat.version_id]
    if not seats:
        return None
    totals = episode.calls.values_list("seat").annotate(
        Count("key"), retries=Count("key", filter=Q(attempt__gt=0)), usd=Sum("cost")
    )
    by_seat = {seat: figures for seat, *figures in totals}
    moves = [m for m in _moves(episode_record(episode)) if m.round >= (episode.branch_round or 0)]
    readable = seats_open_to(episode=episode, visitor=visitor)
    aliases, rows = episode.aliases, []
    for seat in seats:
        calls, retries, usd = by_seat.get(seat.index, (0, 0, 0))
        own = [move for move in moves if move.seat == seat.index]
        fallbacks = len({move.round for move in own if move.fallback})
        first_step = own[0].step if own and calls and seat.index in readable else None
        cost = _cost_for(visitor, episode, usd)
        rows.append(
            SeatCalls(seat, aliases[seat.index], calls, retries, fallbacks, cost, first_step)
        )
    return CallsBySeat(rows, _cost_for(visitor, episode, sum(usd for *_, usd in by_seat.values())))


def calls_opened(*, episode: Episode, move: ModelMove, visitor: Visitor) -> list[OpenedCall]:
    """Each attempt at a move. The caller has checked `seats_open_to`."""
    opened, request = [], ""
    so_far = episode.calls.filter(seat=move.seat, round__lte=move.round)
    for call in so_far.order_by("round", "attempt"):
        request = request[: call.request_shared] + call.request_rest
        if call.round == move.round:
            opened.append(OpenedCall(call, request, _cost_for(visitor, episode, call.cost)))
    return opened


def _moves(record: Record) -> list[ModelMove]:
    moves, index = [], -1
    for step, event in enumerate(record.events):
        index += isinstance(event, Opening)
        if isinstance(event, MoveEvent):
            moves.append(ModelMove(step, index, event.seat, record.fallbacks.get(step)))
    return moves


def _cost_for(visitor: Visitor, episode: Episode, usd: float) -> str | None:
    return dollars(usd) if episode_owned_by(episode, visitor) else None
