from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from replays.selectors.calls import ModelMove, calls_opened, model_moves, seats_open_to
from replays.views.http import visible_or_404
from replays.views.requests import number_in


@require_safe
@never_cache
def episode_calls(request: HttpRequest, slug: str) -> HttpResponse:
    """The calls behind a step. From a step that has none, the next that the visitor may read."""
    episode, step = visible_or_404(request, slug), number_in(request.GET, "step") or 0
    moves = model_moves(episode)
    open_seats = seats_open_to(episode=episode, visitor=request.user)
    readable = [move for move in moves if move.seat in open_seats]
    here = next((move for move in moves if move.step == step), None)
    move = here or _nearest(readable or moves, step)
    if not move:
        return render(request, "calls/calls.html", {"episode": episode})

    # A decision can take two steps, and is visited at its first.
    firsts = {(other.round, other.seat): other.step for other in reversed(readable)}
    firsts.pop((move.round, move.seat), None)
    may_read = move.seat in open_seats
    context = {
        "episode": episode,
        "move": move,
        "seat": episode.seats.all()[move.seat],
        "alias": episode.aliases[move.seat],
        "attempts": may_read and calls_opened(episode=episode, move=move, visitor=request.user),
        "previous": max((first for first in firsts.values() if first < move.step), default=None),
        "next": min((first for first in firsts.values() if first > move.step), default=None),
    }
    return render(request, "calls/calls.html", context, status=200 if may_read else 403)


def _nearest(moves: list[ModelMove], step: int) -> ModelMove | None:
    return next((move for move in moves if move.step >= step), moves[-1] if moves else None)


urlpatterns = [path("e/<slug:slug>/calls/", episode_calls, name="episode_calls")]
