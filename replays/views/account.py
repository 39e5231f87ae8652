from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from sesame.utils import get_user

from replays.forms.people import TokenForm
from replays.selectors.spending import dollars, spent_today
from replays.services.people import token_create, token_revoke
from replays.views.requests import form_methods


def signed_in(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Hands the view the person, after the request. Anyone else is told how to sign in."""

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        if isinstance(request.user, User):
            return view(request, request.user, **kwargs)
        return redirect("account")

    return guarded


@never_cache
@form_methods
def account(request: HttpRequest) -> HttpResponse:
    user = request.user
    if not isinstance(user, User):
        return render(request, "account/signed_out.html")
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        secret = token_create(owner=user, name=form.cleaned_data["name"])
        form = TokenForm()
    context = {"form": form, "secret": secret, "tokens": user.api_tokens.order_by("-id")}
    return render(request, "account/account.html", context | _spending(user))


@never_cache
@form_methods
def sign_in(request: HttpRequest) -> HttpResponse:
    """Only a POST uses the link up, since chats and mail scanners fetch every link they see."""
    if request.method == "POST":
        with transaction.atomic():
            if invited := get_user(request, update_last_login=False):
                auth.login(request, invited)
                messages.success(request, f"You are signed in as {invited}.")
                return redirect("policies")
    elif invited := get_user(request, update_last_login=False):
        return render(request, "account/sign_in.html", {"invited": invited})
    return render(request, "account/dead_link.html", status=403)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    messages.success(request, "You are signed out.")
    return redirect("account")


@require_POST
@signed_in
def revoke(request: HttpRequest, user: User, token_id: int) -> HttpResponse:
    if not token_revoke(owner=user, token_id=token_id):
        raise Http404
    messages.success(request, "The token is revoked.")
    return redirect("account")


def _spending(user: User) -> dict[str, Any]:
    if not user.is_staff:
        return {}
    spent, cap = spent_today(), float(settings.DAILY_USD)
    return {
        "spending": {
            "spent": dollars(spent),
            "cap": dollars(cap),
            "episode_cap": dollars(float(settings.EPISODE_USD)),
            "percent": round(100 * min(spent / cap, 1)) if cap else 100,
        },
        "has_key": bool(settings.ANTHROPIC_API_KEY),
    }


urlpatterns = [
    path("account/", account, name="account"),
    path("account/sign-in/", sign_in, name="sign_in"),
    path("account/sign-out/", sign_out, name="sign_out"),
    path("account/tokens/<int:token_id>/revoke/", revoke, name="token_revoke"),
]
