"""Starting a match, afresh or as a branch of another."""

from contextlib import suppress
from typing import Any

from asgiref.sync import async_to_sync
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods

from engine.errors import BadInput
from engine.registry import GAMES
from replays.forms.matches import BranchForm, MatchForm, StartForm
from replays.live.news import announce
from replays.rate_limits import STARTS, TooOften, rate_check
from replays.selectors.episodes import episode_record
from replays.views.http import visible_or_404


@require_http_methods(["GET", "HEAD", "POST"])
def start(request: HttpRequest) -> HttpResponse:
    given = request.POST or request.GET
    game = GAMES.get(given.get("game", "")) or next(iter(GAMES.values()))
    form = StartForm(
        request.POST or None, game=game, visitor=request.user, initial=request.GET.dict()
    )
    return _answer(request, form, "start/start.html", {"games": GAMES.values()})


@require_http_methods(["GET", "HEAD", "POST"])
def branch(request: HttpRequest, slug: str) -> HttpResponse:
    parent = visible_or_404(request, slug)
    rounds = episode_record(parent).rounds()
    initial: dict[str, Any] = {"round": 1}
    with suppress(ValueError):
        step = int(request.GET.get("step", ""))
        initial["round"] = max(1, sum(steps.start <= step for steps in rounds))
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
    """Start the match, or show the form. While it is being filled in, htmx asks for its cost."""
    wants_estimate = request.headers.get("HX-Target") == "estimate"
    status = 400 if form.is_bound else 200
    try:
        if wants_estimate and form.is_valid():
            context["estimate"] = form.estimate()
        elif form.is_valid():
            rate_check(request, STARTS)
            episode = form.start()
            async_to_sync(announce)(episode.slug)
            return redirect(episode)
    except BadInput as error:
        form.add_error(None, f"Can’t start: {error}.")
        status = 429 if isinstance(error, TooOften) else 400
    context |= {"form": form, "has_key": bool(settings.ANTHROPIC_API_KEY)}
    if wants_estimate:
        return render(request, "start/_estimate.html", context)
    return render(request, template, context, status=status)


urlpatterns = [
    path("start/", start, name="start"),
    path("e/<slug:slug>/branch/", branch, name="episode_branch"),
]
