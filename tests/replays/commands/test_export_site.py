import re

import pytest
from django.core.management import call_command

from engine.errors import BadInput
from replays.selectors.episodes import episode_replay
from replays.services.people import site_owner
from tests.episodes import stored


@pytest.fixture
def mine(db):
    """The owner's episodes, by visibility."""
    kinds = ("public", "unlisted", "private")
    return {it: stored(owner=site_owner(), visibility=it, title=f"The {it} one") for it in kinds}


def export(folder, *args):
    call_command("export_site", str(folder), *args)
    return {path.name for path in folder.glob("e/*")}


def test_by_default_only_finished_public_episodes_are_published(mine, tmp_path, capsys):
    stored(visibility="public", steps=5)
    assert export(tmp_path) == {mine["public"].slug}
    assert "Left out as not public: 2 episodes" in capsys.readouterr().err
    index = (tmp_path / "index.html").read_text()
    assert "The public one" in index and not re.search("The (unlisted|private)|noindex", index)


def test_unlisted_episodes_need_a_flag_and_private_ones_their_id(mine, bob, tmp_path):
    stored(owner=bob)
    assert export(tmp_path / "a", "--unlisted") == {mine["public"].slug, mine["unlisted"].slug}
    assert export(tmp_path / "b", mine["private"].slug) == {mine["private"].slug}
    assert all("noindex" in page.read_text() for page in (tmp_path / "b").rglob("*.html"))


def test_a_filtered_export_has_pages_previews_and_replays(mine, tmp_path):
    episode = stored("garble", visibility="public")
    assert export(tmp_path, "--game=garble", "--url=https://example.org/r/") == {episode.slug}
    home, address = tmp_path / "e" / episode.slug, f"https://example.org/r/e/{episode.slug}/"
    page = (home / "index.html").read_text()
    assert f'og:image" content="{address}card.png"' in page
    assert f'og:url" content="{address}"' in page
    assert (home / "card.png").read_bytes().startswith(b"\x89PNG")
    assert (home / "replay.json").read_text() == episode_replay(episode)


def test_every_link_leads_to_a_file_and_the_index_reaches_them_all(db, tmp_path, monkeypatch):
    monkeypatch.setattr("replays.management.static_site.PER_PAGE", 2)
    for seed in range(3):
        stored(seed=seed, visibility="public")
    export(tmp_path)
    reached, waiting = set(), {tmp_path / "index.html"}
    while waiting:
        page = waiting.pop()
        reached.add(page)
        if page.suffix == ".html":
            links = re.findall(r'(?:href|src)="(?!\?|data:)([^"]*)"', page.read_text())
            waiting |= {(page.parent / link).resolve() for link in links} - reached
    assert reached == set(tmp_path.rglob("*.*"))


def test_a_second_export_says_what_it_left_from_the_first(mine, tmp_path, capsys):
    export(tmp_path, mine["private"].slug)
    assert len(export(tmp_path)) == 2
    assert "from an earlier export: 1 episode" in capsys.readouterr().err


def test_refusals_name_their_cause_and_write_nothing(mine, tmp_path):
    (tmp_path / "index.html").write_text("My blog")
    for args, cause in [
        ([], "not written by export_site"),
        (["nothing"], "no episode has the id"),
        ([stored(steps=5).slug], "no replay to publish"),
        ([mine["public"].slug, "--seed=0"], "not both"),
        (["--game=garble"], "no finished public episode"),
        (["--url=example.org"], "must be such as https"),
    ]:
        with pytest.raises(BadInput, match=cause):
            export(tmp_path, *args)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["My blog"]
