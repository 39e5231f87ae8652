import pytest
from django.contrib import admin
from django.test import Client
from django.urls import reverse

from replays.models.episodes import Episode, LogEntry, Source, Visibility
from replays.selectors.people import token_owner
from replays.services.people import person_invite, token_create
from replays.services.policies import policy_mark
from tests.episodes import stored
from tests.model_seats import play_out, queued

EPISODES = "/admin/replays/episode/"


@pytest.fixture
def staff(client, db):
    client.force_login(person_invite(name="keeper", staff=True))
    return client


def every_page(client):
    pages = []
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        listing = client.get(reverse(f"{name}_changelist"))
        assert listing.status_code == 200
        pages.append(listing.text)
        for row in model.objects.all()[:3]:
            for view in "change", "delete", "history":
                pages.append(client.get(reverse(f"{name}_{view}", args=[row.pk])).text)
    return "".join(pages)


def test_the_admin_has_no_password_form(client, alice):
    alice.is_staff = True
    alice.set_password("hunter2")
    alice.save()
    page = client.get("/admin/", follow=True).text
    assert ("babelsite invite" in page, 'type="password"' in page) == (True, False)
    client.post("/admin/login/", {"username": "alice", "password": "hunter2"})
    assert client.get("/admin/").status_code == 302


def test_others_are_told_that_it_is_for_staff(client, alice):
    client.force_login(alice)
    assert "alice is not staff" in client.get(EPISODES, follow=True).text


def test_staff_see_a_prompt_only_once_it_is_published(claude, staff, alice):
    episode = play_out(queued(alice, rounds=2, visibility=Visibility.PUBLIC))
    assert "walrus" not in every_page(staff)
    policy_mark(policy=episode.seats.first().version.policy, published=True)
    assert "walrus" in every_page(staff)


def test_staff_see_no_private_episode(staff, alice):
    private, unlisted = stored(owner=alice, visibility=Visibility.PRIVATE), stored(owner=alice)
    pages = every_page(staff)
    assert (private.slug in pages, unlisted.slug in pages) == (False, True)


def test_a_log_can_be_neither_edited_nor_deleted(staff):
    entry = stored().log.get()
    for view in "change", "delete":
        answer = staff.post(f"/admin/replays/logentry/{entry.id}/{view}/", {"post": "yes"})
        assert answer.status_code == 403
    assert LogEntry.objects.get().events == entry.events


def test_staff_retitle_stop_and_delete_any_episode_but_the_leagues(staff):
    upload, league = stored(steps=3), stored(steps=3, source=Source.LEAGUE, visibility="public")
    for episode in upload, league:
        staff.post(f"{EPISODES}{episode.id}/change/", {"title": "Ibis", "visibility": "unlisted"})
        staff.post(EPISODES, {"action": "stop", "_selected_action": episode.id})
    rows = Episode.objects.order_by("id").values_list("title", "visibility", "stop_requested")
    assert list(rows) == [("Ibis", "unlisted", True), ("Ibis", "public", False)]
    for episode in upload, league:
        staff.post(f"{EPISODES}{episode.id}/delete/", {"post": "yes"})
    assert Episode.objects.get() == league


def test_switching_an_account_off_ends_its_sessions_and_tokens(staff, alice):
    secret, hers = token_create(owner=alice, name="notebook"), Client()
    hers.force_login(alice)
    staff.post(f"/admin/auth/user/{alice.id}/change/", {})
    assert token_owner(secret) is None
    assert "Ask for a link" in hers.get("/account/").text
