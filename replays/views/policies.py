from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from engine.errors import BadInput
from engine.registry import GAMES
from replays.forms.policies import EditPolicyForm, NewPolicyForm
from replays.models.policies import Policy, PolicyVersion
from replays.prompt_diff import prompt_diff
from replays.selectors.policies import policy_outings, policy_shelf, rates_by_version
from replays.services.policies import (
    Draft,
    StaleEdit,
    name_unused,
    policy_create,
    policy_edit,
    policy_mark,
    starter_of,
)
from replays.views.account import signed_in
from replays.views.requests import form_methods, game_in

MARKS = {
    "publish": ({"published": True}, "Published: anyone can read its prompts and model calls."),
    "unpublish": ({"published": False}, "Only you can read its prompts and model calls now."),
    "archive": ({"archived": True}, "Archived. Its episodes stay as they are."),
    "restore": ({"archived": False}, "Restored."),
}


@require_safe
def policies(request: HttpRequest) -> HttpResponse:
    for game in GAMES.values():
        starter_of(game)
    shelves = [policy_shelf(game, request.user) for game in GAMES.values()]
    return _page(request, "list", {"shelves": shelves})


@require_safe
def policy_page(request: HttpRequest, slug: str) -> HttpResponse:
    policy = get_object_or_404(Policy.objects.select_related("owner"), slug=slug)
    if policy.is_starter and policy.name == policy.rules.prompting.starter_name:
        policy = starter_of(policy.rules)
    version, visitor = _version_asked_for(request, policy), request.user
    previous = policy.versions.filter(number=version.number - 1).first()
    context: dict[str, Any] = {
        "policy": policy,
        "version": version,
        "previous": previous,
        "versions": policy.versions.defer("prompt").reverse(),
        "is_own": policy.owned_by(visitor),
        "can_play": not policy.archived and (policy.is_starter or policy.owned_by(visitor)),
        "rates": rates_by_version(version, visitor),
        "outings": policy_outings(policy, visitor),
    }
    if policy.readable_by(visitor):
        context["prompt"] = version.prompt
        context["diff"] = prompt_diff(previous.prompt, version.prompt) if previous else []
    return _page(request, "policy", context)


@form_methods
@signed_in
def new(request: HttpRequest, user: User) -> HttpResponse:
    return _write(request, user, starter_of(game_in(request.GET)).current, "")


@form_methods
@signed_in
def copy(request: HttpRequest, user: User, slug: str) -> HttpResponse:
    policy = get_object_or_404(Policy, slug=slug)
    if not policy.readable_by(user):
        raise PermissionDenied("This policy is not published, so only its owner can copy it.")
    name = name_unused(policy.rules, policy.name, user)
    return _write(request, user, _version_asked_for(request, policy), name)


@form_methods
@signed_in
def edit(request: HttpRequest, user: User, slug: str) -> HttpResponse:
    policy = _owned(slug, user)
    version = _version_asked_for(request, policy)
    initial = asdict(Draft.of(version)) | {"based_on": policy.current_number}
    form = EditPolicyForm(request.POST or None, initial=initial)
    context = {"policy": policy, "version": version, "form": form}
    if not form.is_valid():
        return _page(request, "edit", context, 400 if form.is_bound else 200)
    try:
        made = policy_edit(policy=policy, draft=form.draft, based_on=form.cleaned_data["based_on"])
    except StaleEdit:
        rebased = EditPolicyForm(request.POST.dict() | {"based_on": policy.current_number})
        rival = policy.current
        diff = prompt_diff(rival.prompt, form.draft.prompt)
        return _page(
            request, "edit", context | {"form": rebased, "rival": rival, "diff": diff}, 409
        )
    if made:
        messages.success(request, f"Saved as version {made.number}.")
    else:
        messages.info(request, "Nothing changed, so there is no new version.")
    return _onward(request, policy)


@require_POST
@signed_in
def mark(request: HttpRequest, user: User, slug: str, action: str) -> HttpResponse:
    policy = _owned(slug, user)
    marks, outcome = MARKS[action]
    policy_mark(policy=policy, **marks)
    messages.success(request, outcome)
    return redirect(policy)


def _write(request: HttpRequest, user: User, source: PolicyVersion, name: str) -> HttpResponse:
    """The form for a new policy, which starts out as `source`."""
    game = source.policy.rules
    form = NewPolicyForm(request.POST or None, initial=asdict(Draft.of(source)) | {"name": name})
    if form.is_valid():
        name = form.cleaned_data["name"]
        try:
            policy = policy_create(game=game, name=name, owner=user, draft=form.draft)
        except BadInput as error:
            form.add_error("name", str(error))
        else:
            messages.success(request, f"Created {policy}.")
            return _onward(request, policy)
    context = {"game": game, "source": source, "form": form}
    return _page(request, "new", context, 400 if form.is_bound else 200)


def _onward(request: HttpRequest, policy: Policy) -> HttpResponse:
    """Back to the page of this site that sent the author here, or else to the policy."""
    back = request.GET.get("next")
    if back and url_has_allowed_host_and_scheme(back, allowed_hosts=None):
        return HttpResponseRedirect(back)
    return redirect(policy)


def _owned(slug: str, user: User) -> Policy:
    policy = get_object_or_404(Policy, slug=slug)
    if not policy.owned_by(user):
        raise PermissionDenied("Only a policy’s owner can change it.")
    return policy


def _version_asked_for(request: HttpRequest, policy: Policy) -> PolicyVersion:
    try:
        number = int(request.GET.get("version", policy.current_number))
    except ValueError:
        raise Http404 from None
    return get_object_or_404(policy.versions, number=number)


def _page(
    request: HttpRequest, name: str, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    context = context | {"has_key": bool(settings.ANTHROPIC_API_KEY)}
    return render(request, f"policies/{name}.html", context, status=status)


urlpatterns = [
    path("policies/", policies, name="policies"),
    path("policies/new/", new, name="policy_new"),
    path("policies/<slug:slug>/", policy_page, name="policy"),
    path("policies/<slug:slug>/edit/", edit, name="policy_edit"),
    path("policies/<slug:slug>/copy/", copy, name="policy_copy"),
    *(
        path(f"policies/<slug:slug>/{action}/", mark, {"action": action}, f"policy_{action}")
        for action in MARKS
    ),
]
