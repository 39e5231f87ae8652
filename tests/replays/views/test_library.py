import html
import io
import json
import re
import zipfile
from collections import Counter
from datetime import UTC, datetime
from statistics import fmean

import pandas
import pytest
from asgiref.sync import async_to_sync
from django.core.management import call_command
from django.db import connection

from engine.match import Step
from engine.registry import GAMES
from replays.counts import count_names, pack
from replays.models.episodes import Episode, Seat
from replays.models.library import LibraryEntry, SearchText, SeatCounts
from replays.selectors import library
from replays.selectors.episodes import episode_record
from replays.selectors.pooled import finding_rates, seats_pooled
from replays.services.episodes import steps_append
from replays.services.imports import replay_import
from replays.services.manage import episode_change, episode_delete
from tests.episodes import played, stored
from tests.replay_forms import encoded, reference

BOTS = ["shield", "shield", "raider", "shark", "quoter"]


def public(game="babel", **fields):
    return stored(game, visibility="public", **fields)


def with_notes(owner, notes, *, names=None, visibility="public"):
    """An import whose seats write nothing but `notes`, which are by step."""
    document, latest = reference("babel/scripted-03"), {}
    for step, event in enumerate(document["events"]):
        if "seat" in event:
            event["text"] = latest[event["seat"]] = notes.get(step, latest.get(event["seat"]))
    if names:
        document["policyNames"] = document["results"]["names"] = names
    return replay_import(data=encoded(document), owner=owner, visibility=visibility)[0]


def listed(client, **query):
    slugs = re.findall(r'class="cover" href="/e/(\w+)/"', client.get("/library/", query).text)
    return [Episode.objects.get(slug=slug) for slug in slugs]


def download(client, path, **query):
    response = client.get(path, query)
    assert response.is_async

    async def read():
        return b"".join([piece async for piece in response])

    return async_to_sync(read)()


def table(client, **query):
    return pandas.read_csv(io.BytesIO(download(client, "/library/table.csv", **query)))


def test_each_filter_keeps_just_what_it_names(alice, client):
    blind = public(seed=-3, bots=["blind"] * 4)
    garble = public("garble", seed=4, bots=BOTS)
    live = public(seed=5, steps=9)
    cut = public(seed=6, bots=["baseline"] * 4, source="league")
    day = datetime(2020, 5, 5, 23, 59, tzinfo=UTC)
    Episode.objects.filter(id=cut.id).update(cause="stopped", created_at=day)
    for query, expected in [
        ({}, [cut, live, garble, blind]),
        ({"sort": "oldest"}, [blind, garble, live, cut]),
        ({"game": "garble"}, [garble]),
        ({"policy": "blind"}, [blind]),
        ({"policy": "scribe"}, [live]),
        ({"policy": "blin"}, []),
        ({"outcome": "live"}, [live]),
        ({"outcome": "cut-short"}, [cut]),
        ({"outcome": "complete"}, [garble, blind]),
        ({"source": "league"}, [cut]),
        ({"seed": -3}, [blind]),
        ({"seed": 0}, []),
        ({"since": "2020-05-05", "until": "2020-05-05"}, [cut]),
        ({"since": "2020-05-06", "until": "9999-12-31"}, [live, garble, blind]),
        ({"min_score": 1.001}, [garble]),
        ({"max_score": 1, "sort": "oldest"}, [blind, cut]),
    ]:
        assert listed(client, **query) == expected, query


def test_with_a_policy_the_score_and_the_finding_are_its_own(db, client):
    episodes = [public("garble", seed=seed, rounds=12, bots=BOTS) for seed in range(6)]
    public("garble", bots=BOTS, steps=3)  # it has no score yet
    score = {it: fmean(seat.score for seat in it.seats.filter(name="shield")) for it in episodes}
    ranked = sorted(episodes, key=score.get)
    assert listed(client, policy="shield", sort="lowest") == ranked
    assert listed(client, policy="shield", sort="highest", game="garble") == ranked[::-1]
    assert listed(client, policy="shield", sort="lowest", min_score=score[ranked[3]]) == ranked[3:]
    found = {
        (policy, finding.code, it)
        for it in episodes
        for finding in episode_record(it).analyst().findings()
        for policy in ("", BOTS[finding.seat])
    }
    assert found
    for code in {code for _, code, _ in found}:
        for policy in ("", *BOTS[1:]):
            expected = [it for it in episodes if (policy, code, it) in found]
            assert listed(client, policy=policy, finding=code, sort="oldest") == expected


def test_pages_hold_each_episode_once_and_the_count_is_bounded(db, client, monkeypatch):
    monkeypatch.setattr(library, "PAGE_SIZE", 2)
    monkeypatch.setattr(library, "COUNT_AHEAD", 4)
    episodes = [public(rounds=2) for _ in range(5)]
    assert [it for page in (1, 2, 3, 4) for it in listed(client, page=page)] == episodes[::-1]
    first = client.get("/library/?game=babel&q=").text
    assert "More than 4 episodes" in first
    assert 'rel="next" href="?game=babel&amp;page=2"' in first
    assert ">5 episodes" in (last := client.get("/library/?page=3").text)
    assert 'rel="next"' not in last
    assert listed(client, page="9" * 30) == listed(client, page="x") == listed(client)


def test_search_takes_whatever_is_typed_as_plain_text(alice, client):
    notes = 'Straße: ⚓️ means "NEAR" (maybe); 赤い丸, c++ or x_y\0 café don\'t'
    episode = with_notes(alice, {7: notes}, names=["grader-v2", "b", "c", "d"])
    other = public(bots=["blind"] * 4, title="The Final")
    for query in (
        *("⚓", "⚓️ mea", "STRASSE", "near", '"near', "maybe) OR", "赤", "c++", "x_y", "CAFÉ"),
        *("don't", "means*", "grader-v2", "grad", "-means", "means & !near", "means:*", "near\\"),
    ):
        assert listed(client, q=query) == [episode], query
    assert listed(client, q="final the") == listed(client, q="fin") == [other]
    for query in ("☂", "mea near", "near final", "means NOT", "%", "'", '"', "*", "eans"):
        assert listed(client, q=query) == [], query


def test_a_hit_links_to_the_step_that_fits_best_and_shows_its_words(alice, client):
    notes = {2: "a red herring", 3: "circle, or red", 8: "filler " * 40 + "<b>the red circle</b>"}
    episode = with_notes(alice, notes)
    page = client.get("/library/", {"q": "red circ"}).text
    assert f'href="/e/{episode.slug}/?step=8"' in page
    assert "&lt;b&gt;the <mark>red</mark> <mark>circle</mark>&lt;/b&gt;" in page
    assert "round 2</b> <bdi>…filler" in page
    assert "?step=2" in client.get("/library/", {"q": "herring"}).text


def test_a_garble_text_is_found_at_its_step(alice, client):
    document = reference("garble/mixed-01")
    replay_import(data=encoded(document), owner=alice, visibility="public")
    assert '?step=3"' in client.get("/library/", {"q": document["events"][3]["text"]}).text


def test_a_live_match_is_indexed_again_when_it_ends(db, client):
    episode, record = public(steps=4), played()
    assert listed(client, q="scribe") == [episode]
    assert listed(client, min_score=0) == []
    steps = [Step(event, None) for event in record.events[4:]]
    steps_append(episode=episode, record=record, steps=steps, clock_used=0, halt=None)
    assert listed(client, q=record.events[-2].text[:30], min_score=0) == [episode]


def test_search_follows_a_new_title_and_a_deletion(alice, client):
    episode = with_notes(alice, {2: "walrus"})
    for title in ("Opening night", "Encore"):
        episode_change(episode=episode, title=title, visibility="public")
    assert listed(client, q="encore walrus") == [episode]
    assert listed(client, q="opening") == []
    episode_delete(episode=episode)
    assert not any(model.objects.exists() for model in (LibraryEntry, SeatCounts, SearchText))
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            assert not cursor.execute("SELECT rowid FROM replays_search('walrus')").fetchall()


def test_the_index_can_be_rebuilt_from_nothing(db, client):
    public("garble", bots=BOTS), public(steps=5)
    paths = ["/library/?q=sell&policy=shark", "/library/scores/", "/library/tables/"]
    before = [client.get(path).text for path in paths]
    for model in (LibraryEntry, SeatCounts, SearchText):
        model.objects.all().delete()
    assert not listed(client, q="sell")
    call_command("rebuild_index")
    assert [client.get(path).text for path in paths] == before


@pytest.mark.parametrize("visibility", ["unlisted", "private"])
def test_no_route_shows_another_s_episode(alice, bob, client, visibility):
    text = encoded(reference("garble/mixed-01")).replace(b"terse-trader", b"hidden")
    episode, _ = replay_import(data=text, owner=alice, visibility=visibility)
    client.force_login(alice)
    cell_link = re.search(
        r'"(/library/tickets/[^"]*hidden[^"]*)', client.get("/library/tables/").text
    )

    def sightings():
        pages = ["/library/", "/library/?q=hid", "/library/scores/", "/library/tables/"]
        return [
            *("hidden</bdi>" in client.get(path).text for path in pages),
            episode.slug in client.get(html.unescape(cell_link[1])).text,
            episode.slug.encode() in download(client, "/library/table.csv"),
            episode.slug.encode() in download(client, "/library/table.csv", rows="ticket"),
            episode.slug.encode() in download(client, "/library/replays.zip"),
        ]

    assert all(sightings())
    client.force_login(bob)
    assert not any(sightings())
    client.logout()
    assert not any(sightings())


def test_htmx_gets_the_results_alone_and_a_tidy_url(db, client):
    public()
    response = client.get("/library/?q=scr&game=&sort=newest", headers={"HX-Request": "true"})
    assert response["HX-Replace-Url"] == "/library/?q=scr"
    assert "HX-Request" in response["Vary"]
    assert "1 episode" in response.text
    assert "<form" not in response.text


@pytest.mark.parametrize(
    "query", ["seed=x", f"seed={10**30}", "min_score=nan", "since=5/6/26", "game=go", "q=%00"]
)
def test_a_bad_filter_is_named(db, client, query):
    for path in ("", "scores/", "tables/", "tickets/", "table.csv", "replays.zip"):
        assert client.get(f"/library/{path}?{query}").status_code == 400
    assert 'role="alert"' in client.get(f"/library/?{query}").text


def test_means_weigh_each_seat_and_keep_claims_apart(alice, client):
    public(bots=["scribe", "scribe", "scribe", "blind"]), public(steps=5)
    public(seed=2, bots=["scribe", "blind", "blind", "blind"])
    claim = with_notes(alice, {}, names=["scribe", "b", "c", "d"])
    own = Seat.objects.filter(bot="scribe", score__isnull=False)
    page = client.get("/library/scores/").text
    rows = re.findall(r"scribe</bdi>(.*?)</a>.*?>(\d+)<.*?<b>(.*?)<", page)
    assert {("claimed" in mark, count, mean) for mark, count, mean in rows} == {
        (False, "2", f"{fmean(seat.score for seat in own):.3f}"),
        (True, "1", f"{claim.seats.first().score:.3f}"),
    }


def test_pooled_counts_are_the_sums_of_the_analysts_own(db):
    tallies, rates = Counter(), Counter()
    for seed in range(4):
        analyst = episode_record(public("garble", seed=seed, rounds=12, bots=BOTS)).analyst()
        for tally in analyst.tallies():
            for count, value in tally.counts.items():
                tallies[BOTS[tally.seat], tally.table, tally.group, count] += value
        for code, (hits, chances) in analyst.rates(3).items():
            rates.update({(code, "hits"): hits, (code, "chances"): chances})
    cells = [
        (pool.name, cell)
        for pool in seats_pooled(Seat.objects.all())
        for tally_table in analyst.tally_tables
        for row in pool.rows(tally_table).values()
        for cell in row
    ]
    assert {name for name, cell in cells if cell.count} == set(BOTS)
    for name, cell in cells:
        assert cell.count == tallies[name, *cell.place.name]
        if per := cell.place.measure.per:
            assert cell.out_of == tallies[name, *cell.place.name[:2], per]
    assert [
        (it.code, it.hits, it.chances) for it in finding_rates(Seat.objects.filter(index=3))
    ] == [
        (it.code, rates[it.code, "hits"], rates[it.code, "chances"]) for it in analyst.finding_kinds
    ]


def test_no_two_counts_share_a_checksum():
    names = {name for game in GAMES.values() for name in count_names(game)}
    assert len({pack({name: 0}) for name in names}) == len(names)


def test_a_cell_leads_to_just_its_tickets(db, client):
    records = {
        it.slug: episode_record(it)
        for it in (public("garble", seed=s, bots=BOTS) for s in range(12))
    }
    page = client.get("/library/tables/").text
    cells = re.findall(r'href="(/library/tickets/[^"]*offers&amp;name=shark[^"]*)">(\d+)<', page)
    assert cells
    for link, count in cells:
        pages = "".join(client.get(f"{html.unescape(link)}&page={n}").text for n in (1, 2))
        steps = set(re.findall(r"/e/(\w+)/\?step=(\d+)", pages))
        says = [records[slug].events[int(step)] for slug, step in steps]
        assert len(says) == int(count)
        assert all(say.seat == 3 and say.terms for say in says)
    assert client.get("/library/tickets/?cell=nowhere&name=shark").status_code == 404


def test_the_zip_holds_the_replays_that_have_ended(alice, client):
    document = reference() | {"extra": 1}
    episode, _ = replay_import(data=encoded(document), owner=alice, visibility="public")
    public(steps=3), public("garble")
    archive = zipfile.ZipFile(io.BytesIO(download(client, "/library/replays.zip", game="babel")))
    assert archive.namelist() == [f"babel-{episode.slug}.json"]
    assert json.loads(archive.read(archive.namelist()[0])) == document


def test_tables_have_a_row_for_each_seat_exchange_or_ticket(db, client):
    babel, garble = public(seed=-7), public("garble", bots=BOTS)
    seats = table(client, sort="oldest")
    assert list(seats.seed) == [-7] * 4 + [1] * 5
    assert list(seats.score) == pytest.approx(
        [s.score for it in (babel, garble) for s in it.seats.all()]
    )
    exchanges = table(client, rows="exchange")
    assert list(exchanges.speaker_policy) == ["scribe"] * 12
    tickets = table(client, rows="ticket")
    assert len(tickets) == len(episode_record(garble).table().tickets)
    assert table(client, seed=99).empty
    assert client.get("/library/table.csv?rows=x").status_code == 400


def test_no_cell_runs_in_a_spreadsheet(alice, client):
    notes = {2: "\t=1", 3: ' =HYPERLINK("x")', 4: "-2\0", 5: 'fine,\n"=3'}
    with_notes(alice, notes, names=["=1+1", "+1", "@SUM(A1)", "-1+1"])
    seats = table(client)
    assert list(seats.policy) == ["'=1+1", "'+1", "'@SUM(A1)", "'-1+1"]
    assert set(seats.notes) == {"'\t=1", '\' =HYPERLINK("x")', "'-2�", 'fine,\n"=3'}
