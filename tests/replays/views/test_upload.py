from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from replays.models.episodes import Episode
from replays.rate_limits import UPLOADS, limiter
from tests.replay_forms import FORMS, encoded, reference

GOOD = encoded(reference())


def post(client, *contents, **fields):
    files = [SimpleUploadedFile(f"<{index}>.json", data) for index, data in enumerate(contents)]
    return client.post("/upload/", {"files": files, **fields})


def test_one_good_file_goes_straight_to_its_unlisted_episode(db, client):
    response = post(client, GOOD)
    episode = Episode.objects.get()
    assert response.url == episode.get_absolute_url()
    assert (episode.visibility, episode.source, episode.owner) == ("unlisted", "imported", None)


def test_a_stranger_gets_the_same_link_again_and_another_stranger_does_not(db, client):
    first = post(client, GOOD).url
    assert post(client, FORMS["bundle"](reference())).url == first
    page = post(Client(), GOOD, rows="").text
    assert "Imported" in page
    assert first not in page


def test_each_of_several_files_gets_its_verdict(alice, client):
    client.force_login(alice)
    page = post(client, GOOD, b"hello", b"", GOOD, visibility="private").text
    for part in ("Imported", "not JSON", "is empty", "Already here", "&lt;1&gt;.json"):
        assert part in page
    assert 'value="private" selected' in page
    assert Episode.objects.filter(owner=alice, visibility="private").count() == 1


def test_nothing_good_is_a_bad_request(db, client):
    assert post(client, b"hello").status_code == 400
    assert "Choose at least one file" in post(client).text
    assert not Episode.objects.exists()


def test_strangers_are_rate_limited_and_members_are_not(alice, client):
    limiter().hit(UPLOADS, "127.0.0.1", cost=UPLOADS.amount)
    limiter().hit(UPLOADS, f"user {alice.pk}", cost=UPLOADS.amount)
    assert post(client, GOOD).status_code == 429
    assert not Episode.objects.exists()
    client.force_login(alice)
    assert post(client, GOOD).status_code == 302
