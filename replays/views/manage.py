from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from engine.errors import BadInput
from replays.forms.manage import EpisodeForm
from replays.models.episodes import Episode, Source
from replays.selectors.episodes import episode_owned_by
from replays.services.manage import deletion_bar, episode_change, episode_cut_short, episode_delete
from replays.views.http import visible_or_404
from replays.views.requests import form_methods


def owned_or_refused(request: HttpRequest, slug: str) -> Episode:
    episode = visible_or_404(request, slug)
    if not episode_owned_by(episode, request.user):
        raise PermissionDenied("Only an episode’s owner can change it.")
    return episode


@form_methods
def manage(request: HttpRequest, slug: str) -> HttpResponse:
    episode = owned_or_refused(request, slug)
    form = EpisodeForm(
        request.POST or None,
        initial={"title": episode.title, "visibility": episode.visibility},
        label_suffix="",
    )
    in_league = form.fields["visibility"].disabled = episode.source == Source.LEAGUE
    if form.is_valid():
        episode_change(episode=episode, **form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect("episode_manage", slug)
    context = {"episode": episode, "form": form, "in_league": in_league}
    return render(request, "manage/manage.html", context | {"bar": deletion_bar(episode)})


@require_POST
def stop(request: HttpRequest, slug: str) -> HttpResponse:
    try:
        episode_cut_short(episode=owned_or_refused(request, slug))
    except BadInput as error:
        raise PermissionDenied(str(error)) from None
    return redirect("episode_manage", slug)


@form_methods
def delete(request: HttpRequest, slug: str) -> HttpResponse:
    episode = owned_or_refused(request, slug)
    if bar := deletion_bar(episode):
        raise PermissionDenied(bar)
    if request.method != "POST":
        return render(request, "manage/delete.html", {"episode": episode})
    episode_delete(episode=episode)
    messages.success(request, "The episode is deleted.")
    return redirect("library")


urlpatterns = [
    path("e/<slug:slug>/manage/", manage, name="episode_manage"),
    path("e/<slug:slug>/manage/stop/", stop, name="episode_stop"),
    path("e/<slug:slug>/manage/delete/", delete, name="episode_delete"),
]
