import html
import re

import pytest

from engine.claude.prices import DEFAULT_MODEL
from engine.registry import GAMES
from replays.entrants import Entrant
from replays.models.episodes import Episode, Visibility
from replays.models.policies import Policy
from replays.selectors.policies import RATED_VERSIONS
from replays.services.policies import MAX_PROMPT, Draft, policy_edit, policy_mark, starter_of
from tests.fake_claude import says
from tests.model_seats import PROMPT, play_out, prompted, queued
from tests.query_counts import queries_for

FIELDS = {"name": "terse", "prompt": PROMPT, "model": DEFAULT_MODEL, "effort": "low"}


@pytest.fixture
def author(client, alice):
    client.force_login(alice)
    return client


@pytest.fixture
def policy(alice):
    return prompted(alice).version.policy


@pytest.fixture
def url(policy):
    return policy.get_absolute_url()


def edited(policy, prompt):
    draft = Draft(prompt, DEFAULT_MODEL)
    return policy_edit(policy=policy, draft=draft, based_on=policy.current_number)


def target_of(label, page):
    return html.unescape(re.search(f'href="([^"]+)">{label}<', page)[1])


def test_the_signed_out_see_bots_starters_and_published_policies(client, alice, policy):
    published = prompted(alice, "garble").version.policy
    policy_mark(policy=published, published=True)
    page = client.get("/policies/").text
    for game in GAMES.values():
        assert all(f">{name}<" in page for name in (*game.bots, game.prompting.starter_name))
    assert (published.slug in page, policy.slug in page) == (True, False)
    assert target_of("Sign in to write one", page) == "/account/"
    assert client.post("/policies/new/", FIELDS).url == "/account/"


def test_the_pages_say_when_there_is_no_key(author, url, settings):
    urls = ["/policies/", "/policies/new/", url, f"{url}edit/"]
    assert all("has no API key" in author.get(each).text for each in urls)
    settings.ANTHROPIC_API_KEY = "dummy"
    assert not any("has no API key" in author.get(each).text for each in urls)


@pytest.mark.parametrize("game", GAMES)
def test_a_new_policy_begins_as_the_starter(author, alice, game):
    form = author.get(f"/policies/new/?game={game}").text
    assert GAMES[game].prompting.starter_prompt.strip() in html.unescape(form)
    changes = {"prompt": "One.\r\nTwo.\r\n", "model": "claude-opus-5-6", "effort": "high"}
    answer = author.post(f"/policies/new/?game={game}", FIELDS | changes)
    made = Policy.objects.get(owner=alice)
    assert (answer.url, made.game, made.published) == (made.get_absolute_url(), game, False)
    assert Draft.of(made.current) == Draft("One.\nTwo.", "claude-opus-5-6", "high")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "Baseline"}, "own bots or starters"),
        ({"name": "babel-starter"}, "own bots or starters"),
        ({"name": "mine"}, "already have a Babel policy called mine"),
        *(({"name": f"a{mark}b"}, "a name can&#x27;t hold") for mark in ",:@→\n"),
        ({"name": "x" * 61}, "at most 60"),
        ({"model": "gpt"}, "valid choice"),
        ({"effort": "heroic"}, "valid choice"),
        ({"prompt": PROMPT + "\0"}, "Null characters"),
        ({"prompt": PROMPT + "x" * MAX_PROMPT}, "limit of 100,000"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_refused_form_says_why_and_keeps_the_prompt(author, alice, policy, change, message):
    answer = author.post("/policies/new/", FIELDS | change)
    assert answer.status_code == 400
    assert message in answer.text
    assert PROMPT in answer.text
    assert Policy.objects.get(owner=alice) == policy


def test_an_edit_is_a_new_version_with_a_diff(author, policy, url):
    fields = FIELDS | {"prompt": PROMPT.replace("purple", "<b>"), "effort": "high", "based_on": 1}
    page = author.post(f"{url}edit/", fields, follow=True).text
    assert "<del>purple </del><ins>&lt;b&gt; </ins>" in page
    assert "<del>low</del> <ins>high</ins>" in page
    assert PROMPT in author.get(f"{url}?version=1").text


def test_saving_with_no_change_makes_no_version(author, policy, url):
    fields = FIELDS | {"prompt": f"{PROMPT}\r\n", "based_on": 1}
    assert "Nothing changed" in author.post(f"{url}edit/", fields, follow=True).text
    assert policy.versions.count() == 1


def test_a_stale_form_loses_nobodys_text(author, policy, url):
    edited(policy, "From another tab.")
    answer = author.post(f"{url}edit/", FIELDS | {"prompt": "From here.", "based_on": 1})
    assert (answer.status_code, policy.versions.count()) == (409, 2)
    assert "From here.</textarea>" in answer.text
    author.post(f"{url}edit/", answer.context["form"].data)
    prompts = [version.prompt for version in policy.versions.all()]
    assert prompts == [PROMPT, "From another tab.", "From here."]


def test_others_see_no_prompt_until_it_is_published(client, alice, bob, policy, url):
    edited(policy, "A secret narwhal.")
    client.force_login(bob)
    for page in client.get(url).text, client.get(f"{url}?version=1").text:
        assert "its prompt is private" in page
        assert not re.search("walrus|narwhal", page)
    assert client.get(f"{url}copy/").status_code == 403
    client.force_login(alice)
    client.post(f"{url}publish/")
    client.force_login(bob)
    assert "narwhal" in client.get(url).text
    assert PROMPT in client.get(f"{url}copy/?version=1").text
    client.post(f"{url}copy/", FIELDS)
    assert not Policy.objects.get(owner=bob).published
    client.force_login(alice)
    client.post(f"{url}unpublish/")
    client.logout()
    assert "narwhal" not in client.get(url).text


@pytest.mark.parametrize("action", ["edit", "publish", "unpublish", "archive", "restore"])
def test_only_its_owner_changes_a_policy(client, bob, policy, action):
    client.force_login(bob)
    for theirs in policy, starter_of(GAMES["babel"]):
        answer = client.post(f"{theirs.get_absolute_url()}{action}/", FIELDS | {"based_on": 1})
        assert answer.status_code == 403


def test_an_archived_policy_is_off_the_start_form_until_it_is_restored(author, url):
    assert "Play this" not in author.post(f"{url}archive/", follow=True).text
    assert "Archived (1)" in author.get("/policies/").text
    assert "mine:1" not in author.get("/start/").text
    author.post(f"{url}restore/")
    assert "mine:1" in author.get("/start/").text


def test_play_and_compare_lead_to_forms_with_those_versions(author, policy, url):
    edited(policy, "Second thoughts.")
    page = author.get(url).text
    assert author.get(target_of("Play this", page)).context["form"]["seat0"].value() == "mine:2"
    compare = target_of("Compare with the previous version", page)
    assert compare == "/compare/?game=babel&candidates=mine%3A2&candidates=mine%3A1"
    assert re.findall(r'value="(mine:.)" selected', author.get(compare).text) == [
        "mine:2",
        "mine:1",
    ]


def test_only_its_owner_is_offered_the_league(author, url):
    assert "Enter in the league" in author.get(url).text
    author.logout()
    assert "Enter in the league" not in author.get(url).text


@pytest.mark.parametrize("version", ["0", "2", "x", "9" * 40])
def test_a_version_that_does_not_exist_is_404(author, url, version):
    assert author.get(f"{url}?version={version}").status_code == 404


def test_episodes_and_rates_count_only_what_the_visitor_may_list(
    claude, client, alice, policy, url
):
    first, second = policy.current, edited(policy, "Second thoughts.")
    claude.default = says("no move")

    def play(version, visibility):
        entrants = [Entrant.of_version(version)]
        return play_out(queued(alice, entrants=entrants, rounds=2, visibility=visibility))

    public, *hidden = [play(second, visibility) for visibility in Visibility]
    play(first, Visibility.PUBLIC)
    page = client.get(url).text
    assert public.slug in page
    assert not any(episode.slug in page for episode in hidden)
    assert re.findall(r"\d+ of \d+ moves", page) == ["2 of 2 moves", "2 of 2 moves"]
    assert public.slug in client.get(target_of("2 of 2 moves", page)).text
    client.force_login(alice)
    assert re.findall(r"\d+ of \d+ moves", client.get(url).text) == ["6 of 6 moves", "2 of 2 moves"]
    Episode.objects.filter(id=public.id).update(branch_round=1)
    assert "4 of 4 moves" in client.get(url).text


def test_longer_lists_take_no_more_queries(claude, author, alice, bob, policy, url):
    def grow():
        for _ in range(RATED_VERSIONS):
            version = edited(policy, f"Thought {policy.versions.count()}.")
            policy.refresh_from_db()
            play_out(queued(alice, entrants=[Entrant.of_version(version)], rounds=2))
            policy_mark(policy=prompted(bob).version.policy, published=True)
            prompted(alice)
        return [queries_for(author, each) for each in ("/policies/", url)]

    assert grow() == grow()


@pytest.mark.parametrize(
    ("back", "is_followed"),
    [("/start/?game=babel", True), ("//example.org/", False), ("javascript:0", False), ("", False)],
)
def test_writing_a_prompt_leads_back_only_to_a_page_of_this_site(author, back, is_followed):
    draft = FIELDS | {"name": "fresh"}
    query = {"next": back}
    created = author.post("/policies/new/", draft, query_params=query)
    page = Policy.objects.get(name="fresh").get_absolute_url()
    edited = author.post(f"{page}edit/", draft | {"based_on": 1}, query_params=query)
    assert created.url == edited.url == (back if is_followed else page)
    assert "Created fresh." in author.get(page).text
