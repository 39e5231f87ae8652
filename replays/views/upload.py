import secrets
from dataclasses import dataclass
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from engine.errors import BadInput
from engine.replay_files import MAX_BUNDLE_BYTES, MB, read_bounded
from replays.models.episodes import Episode, Visibility
from replays.rate_limits import UPLOADS, TooOften, rate_check
from replays.selectors.people import person_of
from replays.services.imports import replay_import
from replays.views.requests import form_methods


@dataclass(frozen=True)
class Outcome:
    name: str
    episode: Episode | None = None
    is_new: bool = False
    refusal: BadInput | None = None


@form_methods
def upload(request: HttpRequest) -> HttpResponse:
    """The form posts all its files at once. The page's script posts them one by one, for rows."""
    visibility = request.POST.get("visibility", Visibility.UNLISTED)
    outcomes = [_imported(request, file, visibility) for file in request.FILES.getlist("files")]
    context: dict[str, Any] = {
        "outcomes": outcomes,
        "visibility": visibility,
        "visibilities": Visibility.choices,
        "max_megabytes": MAX_BUNDLE_BYTES // MB,
        "lacks_files": request.method == "POST" and not outcomes,
    }
    status = 200 if request.method != "POST" else _status(outcomes)
    if "rows" in request.POST:
        return render(request, "upload/upload.html#rows", context, status=status)
    if len(outcomes) == 1 and (episode := outcomes[0].episode):
        return redirect(episode)
    return render(request, "upload/upload.html", context, status=status)


def _imported(request: HttpRequest, file: UploadedFile, visibility: str) -> Outcome:
    name = file.name or ""
    owner = person_of(request.user)
    try:
        if not owner:
            rate_check(request, UPLOADS)
        stranger = "" if owner else request.session.setdefault("uploader", secrets.token_hex())
        episode, is_new = replay_import(
            data=read_bounded(file), owner=owner, visibility=visibility, stranger=stranger
        )
    except BadInput as refusal:
        return Outcome(name, refusal=refusal)
    return Outcome(name, episode, is_new)


def _status(outcomes: list[Outcome]) -> int:
    if any(isinstance(outcome.refusal, TooOften) for outcome in outcomes):
        return 429
    return 200 if any(outcome.episode for outcome in outcomes) else 400


urlpatterns = [path("upload/", upload, name="upload")]
