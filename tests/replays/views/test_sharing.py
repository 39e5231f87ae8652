import json
import re
import struct
from html import unescape
from io import BytesIO

import pytest
import segno

from engine.registry import GAMES
from engine.table import aliases_for
from replays.models.episodes import Episode
from replays.services.imports import replay_import
from replays.services.manage import episode_change
from tests.episodes import stored
from tests.sites import REPLAYS

ROUTES = ["card.png", "qr.svg", "embed/", "offline.html"]
ALIAS = aliases_for(1, 4)[0]
SITE = "https://babel.example.org"


@pytest.fixture(autouse=True)
def public_address(settings):
    settings.PUBLIC_URL = SITE


def meta(page, name):
    found = re.search(rf'<meta [^>]*"{name}"[^>]*content="([^"]*)"', page)
    return found and unescape(found[1])


@pytest.mark.parametrize("route", ROUTES)
def test_a_cached_answer_is_withheld_once_the_episode_is_private(db, client, alice, bob, route):
    episode = stored(owner=alice, title="Secret plan")
    path = f"/e/{episode.slug}/{route}"
    shared = client.get(path)
    assert shared.status_code == 200 and "private" in shared["Cache-Control"]
    episode_change(episode=episode, title=episode.title, visibility="private")
    client.force_login(alice)
    mine = client.get(path)
    assert mine.status_code == 200
    assert client.get(path + "?as=Nobody").status_code == 404
    for visit in (lambda: client.force_login(bob), client.logout):
        visit()
        refused = client.get(path, headers={"If-None-Match": mine.get("ETag", "")})
        assert refused.status_code == 404 and "Secret plan" not in refused.text


@pytest.mark.parametrize("visibility", ["public", "unlisted", "private"])
def test_only_public_episodes_may_be_indexed(db, client, alice, visibility):
    path = stored(owner=alice, visibility=visibility).get_absolute_url()
    client.force_login(alice)
    wanted = None if visibility == "public" else "noindex"
    assert meta(client.get(path).text, "robots") == wanted
    assert client.get(path + "offline.html").get("X-Robots-Tag") == wanted
    assert client.get(path + "card.png").get("X-Robots-Tag") == wanted


def test_only_embeds_can_be_framed(db, client):
    path = stored().get_absolute_url()
    for framed in (path + "embed/", "/e/nothing/embed/"):
        headers = client.get(framed).headers
        assert "X-Frame-Options" not in headers
        assert "frame-ancestors" not in headers["Content-Security-Policy"]
        assert "default-src 'self'" in headers["Content-Security-Policy"]
    for other in ("/", "/tv/", "/start/", path, path + "offline.html", path + "details/"):
        headers = client.get(other).headers
        assert headers["X-Frame-Options"] == "DENY"
        assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize("game", GAMES)
def test_a_link_unfurls_with_a_picture_of_its_own_step(db, client, game):
    path = stored(game).get_absolute_url()
    page = client.get(path + "?round=3").text
    step = re.search(r'data-step="(\d+)"', page)[1]
    assert meta(page, "og:url") == f"{SITE}{path}?step={step}"
    assert meta(page, "og:image") == f"{SITE}{path}card.png?step={step}"
    assert meta(page, "twitter:card") == "summary_large_image"
    assert " 3 of 6. " in meta(page, "og:description")
    picture = client.get(f"{path}card.png?step={step}")
    assert picture["Content-Type"] == "image/png"
    assert struct.unpack(">II", picture.content[16:24]) == (1200, 630)
    assert client.get(f"{path}card.png?round=3").content == picture.content
    assert client.get(f"{path}card.png?round=2").content != picture.content
    again = client.get(f"{path}card.png?step={step}", headers={"If-None-Match": picture["ETag"]})
    assert again.status_code == 304


def test_an_imports_picture_is_marked_since_its_names_are_only_claims(db, client):
    twins = [stored(source=source) for source in ("played", "played", "imported")]
    pictures = [client.get(it.get_absolute_url() + "card.png").content for it in twins]
    assert pictures[0] == pictures[1] != pictures[2]


def test_a_seats_preview_keeps_the_lens_and_hides_the_title(db, client):
    one, other = (stored(title=title).get_absolute_url() for title in ("Ann’s", "Bo’s"))
    page = client.get(f"{one}?step=0&as={ALIAS}").text
    assert meta(page, "og:image").endswith(f"card.png?step=0&as={ALIAS}")
    assert meta(page, "og:title") == f"Babel, as {ALIAS}"
    for query, alike in (("", False), (f"as={ALIAS}", True)):
        pictures = {client.get(f"{path}card.png?{query}").content for path in (one, other)}
        assert (len(pictures) == 1) == alike


@pytest.mark.parametrize("game", GAMES)
def test_a_match_that_has_not_begun_has_a_picture_and_an_embed_but_no_file(db, client, game):
    path = stored(game, steps=0).get_absolute_url()
    page = client.get(path).text
    assert meta(page, "og:url") == SITE + path
    assert client.get(meta(page, "og:image").removeprefix(SITE)).status_code == 200
    assert "waiting for its turn" in client.get(path + "embed/").text
    assert client.get(path + "offline.html").status_code == 409


def test_the_qr_code_holds_the_link_with_its_position(db, client):
    path = stored().get_absolute_url()
    wanted = BytesIO()
    code = segno.make_qr(f"{SITE}{path}?step=7&as={ALIAS}")
    code.save(wanted, kind="svg", scale=8, light="#fff")
    assert client.get(f"{path}qr.svg?as={ALIAS}&junk=1&step=7").content == wanted.getvalue()


def test_a_live_match_downloads_as_far_as_it_has_gone(db, client):
    page = client.get(stored(steps=9).get_absolute_url() + "offline.html").text
    assert len(json.loads(re.search(r'id="steps">(.*?)</script>', page)[1])) == 9
    assert "stops before the end" in page and "data-socket=" not in page


@pytest.mark.parametrize("game", GAMES)
def test_an_offline_file_of_24_rounds_is_a_download_under_a_megabyte(db, client, game):
    data = (REPLAYS / game / "mixed-01.json").read_bytes()
    imported, _ = replay_import(data=data, owner=None, visibility="unlisted")
    for episode in (stored(game, rounds=24), imported):
        response = client.get(episode.get_absolute_url() + "offline.html")
        name = f"{game}-{episode.slug}.html"
        assert response["Content-Disposition"] == f'attachment; filename="{name}"'
        assert len(response.content) < 1_000_000


def test_tv_prefers_a_persons_public_match_and_never_shows_a_hidden_one(db, client, alice):
    def on_tv():
        return re.findall(r"/e/(\w+)/steps.json", client.get("/tv/").text)

    def change(episode, visibility):
        episode_change(episode=Episode.objects.get(id=episode.id), title="", visibility=visibility)

    client.force_login(alice)
    own = stored(steps=9, owner=alice)
    change(own, "private")
    assert not on_tv() and "Nothing is live" in client.get("/tv/").text
    house = [stored(game, steps=9, source="house", visibility="public") for game in GAMES]
    change(own, "unlisted")
    assert on_tv() == [house[0].slug]
    change(own, "public")
    assert on_tv() == [own.slug]
