"""Starting a match, afresh or as a branch of another."""

from typing import Any

from asgiref.sync import async_to_sync
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from engine.errors import BadInput
from engine.registry import GAMES
from replays.forms.matches import BranchForm, MatchForm, StartForm
from replays.live.news import announce
from replays.rate_limits import STARTS, rate_check
from replays.selectors.episodes import episode_record
from replays.views.http import visible_or_404
from replays.views.requests import form_methods, game_in, number_in, refusal_status, wants_estimate


@form_methods
def start(request: HttpRequest) -> HttpResponse:
    game = game_in(request.POST or request.GET)
    form = StartForm(
        request.POST or None, game=game, visitor=request.user, initial=request.GET.dict()
    )
    return _answer(request, form, "start/start.html", {"games": GAMES.values()})


@form_methods
def branch(request: HttpRequest, slug: str) -> HttpResponse:
    parent = visible_or_404(request, slug)
    rounds = episode_record(parent).rounds()
    step = number_in(request.GET, "step") or 0
    initial: dict[str, Any] = {"round": max(1, sum(steps.start <= step for steps in rounds))}
    form = BranchForm(
        request.POST or None,
        parent=parent,
        opened=len(rounds),
        visitor=request.user,
        initial=initial | request.GET.dict(),
    )
    return _answer(request, form, "start/branch.html", {"parent": parent, "opened": len(rounds)})


def _answer(
    request: HttpRequest, form: MatchForm, template: str, context: dict[str, Any]
) -> HttpResponse:
    """Start the match, or show the form or its cost."""
    status = 400 if form.is_bound else 200
    try:
        if wants_estimate(request) and form.is_valid():
            context["estimate"] = form.estimate()
        elif form.is_valid():
            rate_check(request, STARTS)
            episode = form.start()
            async_to_sync(announce)(episode.slug)
            return redirect(episode)
    except BadInput as error:
        form.add_error(None, f"Can’t start: {error}.")
        status = refusal_status(error)
    context |= {"form": form, "has_key": bool(settings.ANTHROPIC_API_KEY)}
    if wants_estimate(request):
        return render(request, "start/_estimate.html", context)
    return render(request, template, context, status=status)


urlpatterns = [
    path("start/", start, name="start"),
    path("e/<slug:slug>/branch/", branch, name="episode_branch"),
]
