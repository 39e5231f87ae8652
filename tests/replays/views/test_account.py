import re
import time

import pytest
from django.contrib.auth import get_user
from django.core import serializers
from django.test import Client
from django.utils import timezone

from replays.models.calls import DailySpend
from replays.models.tokens import ApiToken
from replays.selectors.people import token_owner
from replays.services.people import sign_in_link, token_create


def test_a_link_outlasts_previews_and_then_works_once(client, alice):
    link = sign_in_link(alice)
    assert client.head(link).status_code == 200
    assert "Sign in as alice" in client.get(link).text
    assert get_user(client).is_anonymous
    assert client.post(link).status_code == 302
    assert get_user(client) == alice
    latecomer = Client()
    for answer in latecomer.get(link), latecomer.post(link):
        assert (answer.status_code, "It has been used" in answer.text) == (403, True)
    assert get_user(latecomer).is_anonymous


def test_a_link_expires_after_a_week(client, alice, monkeypatch):
    link, later = sign_in_link(alice), time.time() + 7 * 24 * 3600 + 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert "has expired" in client.post(link).text
    assert get_user(client).is_anonymous


@pytest.mark.parametrize(
    "query", ["", "?sesame=", "?sesame=AAAA", "?sesame=%00é", "?sesame=" + "_" * 24]
)
def test_a_mangled_link_says_how_to_get_another(client, db, query):
    answer = client.post(f"/account/sign-in/{query}")
    assert (answer.status_code, "babelsite invite" in answer.text) == (403, True)


def test_signing_in_and_out_take_a_form_of_the_sites_own(alice):
    client = Client(enforce_csrf_checks=True)
    client.post(sign_in_link(alice))
    assert get_user(client).is_anonymous
    client.force_login(alice)
    client.get("/account/sign-out/"), client.post("/account/sign-out/")
    assert get_user(client) == alice


def test_signing_out_leads_to_how_to_sign_in(client, alice):
    client.force_login(alice)
    page = client.post("/account/sign-out/", follow=True).text
    assert "Watching needs no account" in page
    assert get_user(client).is_anonymous


def test_a_token_is_shown_once_and_stored_hashed(client, alice):
    client.force_login(alice)
    answer = client.post("/account/", {"name": "<b>notebook"})
    secret = re.search(r"babelsite_[\w-]{43}", answer.text)[0]
    assert "no-store" in answer["Cache-Control"]
    assert token_owner(secret) == alice
    assert secret[10:] not in serializers.serialize("json", ApiToken.objects.all())
    later = client.get("/account/").text
    assert ("&lt;b&gt;notebook" in later, secret in later) == (True, False)


def test_only_its_owner_revokes_a_token(client, alice, bob):
    secret = token_create(owner=alice, name="notebook")
    url = f"/account/tokens/{alice.api_tokens.get().id}/revoke/"
    client.force_login(bob)
    assert (client.post(url).status_code, token_owner(secret)) == (404, alice)
    client.force_login(alice)
    assert (client.post(url).status_code, token_owner(secret)) == (302, None)
    assert client.post(f"/account/tokens/{10**30}/revoke/").status_code == 404


def test_only_staff_see_the_days_spending(client, alice):
    DailySpend.objects.create(day=timezone.now().date(), usd=1.25)
    client.force_login(alice)
    assert "$1.25" not in client.get("/account/").text
    alice.is_staff = True
    alice.save()
    assert "<b>$1.25</b> of the site’s daily cap of $5.00" in client.get("/account/").text
