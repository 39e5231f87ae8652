from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from replays.selectors.calls import calls_by_seat
from replays.selectors.lineage import branches_listed, parent_visible, score_lines
from replays.views.http import visible_or_404


@require_safe
def details(request: HttpRequest, slug: str) -> HttpResponse:
    episode = visible_or_404(request, slug)
    parent = parent_visible(episode, request.user)
    context = {
        "episode": episode,
        "calls": calls_by_seat(episode=episode, visitor=request.user),
        "parent": parent,
        "score_lines": score_lines(episode, parent) if parent else [],
        "branches": branches_listed(episode, request.user),
    }
    return render(request, "details/details.html", context)


urlpatterns = [path("e/<slug:slug>/details/", details, name="episode_details")]
