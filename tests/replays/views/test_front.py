from asgiref.sync import async_to_sync

from engine.registry import GAMES
from replays.live.lobby import lobby_fragments
from replays.live.lookup import episode_forget
from replays.models.episodes import Episode, Source
from replays.services.house import house_first_episodes
from tests.episodes import stored


def front_page(client):
    episode_forget("")  # as an announcement would
    return client.get("/").text


def test_it_shows_public_matches_live_first_and_no_others(alice, client):
    finished = stored(visibility="public")
    live = stored("garble", steps=9, visibility="public", title="<script>alert(1)</script>")
    hidden = [stored(owner=alice, visibility=it) for it in ("unlisted", "private")]
    page = front_page(client)
    assert page.index(live.slug) < page.index(finished.slug)
    assert "<script>alert" not in page
    assert not any(episode.slug in page for episode in hidden)


def test_hiding_an_episode_unlists_it_at_once(alice, client):
    episode = stored(owner=alice, visibility="public")
    assert episode.slug in front_page(client)
    Episode.objects.update(visibility="private")
    assert episode.slug not in front_page(client)


def test_one_visitors_page_is_not_served_to_another(alice, client):
    client.force_login(alice)
    assert "alice" in client.get("/").text
    client.logout()
    assert "alice" not in client.get("/").text


def test_only_the_first_start_leaves_finished_episodes(db):
    house_first_episodes()
    house_first_episodes()
    assert Episode.objects.filter(status="finished").count() == 3 * len(GAMES)


def test_the_house_plays_one_match_of_each_game_and_only_for_an_open_page(db, client, settings):
    settings.HOUSE_MATCHES = True
    front_page(client)
    assert not Episode.objects.exists()
    for _ in range(2):
        async_to_sync(lobby_fragments)()
    assert sorted(Episode.objects.values_list("game", "source")) == [
        (name, Source.HOUSE) for name in sorted(GAMES)
    ]


def test_healthz_answers(db, client):
    assert client.get("/healthz").status_code == 200
