import re

import pytest
from playwright.sync_api import expect

from engine.registry import GAMES
from replays.services.episodes import MAX_ATTEMPTS
from tests.browser.conftest import step_of, watch
from tests.browser.test_people import sign_in
from tests.browser.test_player import LINES, SCREEN
from tests.fake_claude import FakeClaude
from tests.sites import slug_in


def start(site, game="babel", *, rounds, pace, seats=None):
    seats = ",".join(seats or GAMES[game].house_bots)
    slug = site.play(game, "--live", "--rounds", rounds, "--pace", pace, "--seats", seats)
    return f"{site.url}/e/{slug}/"


def wait_for_step(page, step, attribute="step"):
    page.wait_for_function(
        "([name, step]) => document.querySelector('#player').dataset[name] >= step",
        arg=[attribute, step],
    )


def assert_same_as_the_replay(page, other):
    expect(page.locator(".results")).to_be_visible(timeout=90_000)
    expect(page.get_by_text("Live", exact=True)).to_be_hidden()
    expect(page).to_have_url(re.compile(rf"\?step={step_of(page)}$"))
    watch(other, page.url)
    assert page.evaluate(SCREEN) == other.evaluate(SCREEN)
    expect(page.locator(LINES)).to_have_count(step_of(page) + 1)
    expect(other.locator(LINES)).to_have_text(page.locator(LINES).all_text_contents())


def test_rewinding_keeps_the_feed_and_back_to_live_catches_up(
    site, page, open_page, check_accessible
):
    url = start(site.serve(), rounds=60, pace=0.5)
    watch(page, url)
    wait_for_step(page, 5)
    expect(page.get_by_text("1 watching")).to_be_visible()
    assert page.url == url
    page.keyboard.press("Home")
    page.keyboard.press("ArrowDown")
    newest = int(page.get_attribute("#player", "data-last"))
    wait_for_step(page, newest + 3, "last")
    assert step_of(page) == 5
    expect(page).to_have_url(url + "?step=5")

    other = watch(open_page(), page.url)
    expect(page.get_by_text("2 watching")).to_be_visible()
    assert other.evaluate(SCREEN) == page.evaluate(SCREEN)
    check_accessible(other)

    page.get_by_role("link", name=re.compile(r"Back to live \d+ steps behind")).click()
    wait_for_step(page, step_of(page) + 2)
    expect(page).to_have_url(url)
    expect(page.get_by_text("Back to live")).to_be_hidden()


@pytest.mark.parametrize("game", GAMES)
def test_a_restart_in_mid_match_leaves_no_gap_and_the_page_becomes_the_replay(
    site, open_page, game
):
    page = open_page(tolerate=["WebSocket connection"])
    watch(page, start(site.serve(), game, rounds=8, pace=0.2))
    wait_for_step(page, 3)
    site.stop(kill=True)
    expect(page.get_by_text("Connection lost")).to_be_visible()
    site.serve()
    expect(page.get_by_text("Connection lost")).to_be_hidden()
    assert_same_as_the_replay(page, open_page())


def test_a_queued_match_says_so_and_comes_alive(site, page, open_page):
    held = "stored(rounds=2, steps=0, pace=0.1, held_until='2999-01-01T00:00Z')"
    script = f"from tests.episodes import stored; print({held}.get_absolute_url())"
    slug = slug_in(site.run("shell", "-c", script).stdout)
    watch(page, f"{site.serve().url}/e/{slug}/")
    expect(page.locator(".sentence")).to_contain_text("waiting for its turn")
    page.keyboard.press("Space")
    page.keyboard.press("ArrowRight")
    site.sql("UPDATE replays_episode SET held_until = NULL")
    assert_same_as_the_replay(page, open_page())


def test_the_page_says_who_is_thinking(site, page, tmp_path):
    prompt = tmp_path / "prompt.txt"
    prompt.write_text("Play well.")
    with FakeClaude(latency=1.0) as claude:
        site.env |= claude.environment
        watch(page, start(site.serve(), rounds=30, pace=0, seats=[str(prompt)]))
        expect(page.locator(".seat.s0").get_by_text("thinking…")).to_be_visible()
        expect(page.locator(".seat.s1").get_by_text("thinking…")).to_be_hidden()
        page.close()
        site.stop()


def test_a_match_that_is_made_private_says_so_and_stops(site, page):
    watch(page, start(site.serve(), rounds=60, pace=1))
    expect(page.get_by_text("1 watching")).to_be_visible()
    hide = "Episode.objects.update(visibility='private')"
    site.run("shell", "-c", hide)
    expect(page.get_by_text("deleted or made private")).to_be_visible()
    expect(page.get_by_text("Connection lost")).to_be_hidden()
    expect(page.get_by_text("Live", exact=True)).to_be_hidden()


def assert_halted_with(page, notice):
    """Both the page that saw it happen, and one that is opened afterwards."""
    for _ in range(2):
        expect(page.locator("[data-notice]")).to_contain_text(notice, timeout=60_000)
        expect(page.get_by_text("Connection lost")).to_be_hidden()
        expect(page.get_by_text("Live", exact=True)).to_be_hidden()
        page.keyboard.press("Home")
        page.keyboard.press("ArrowRight")
        assert step_of(page) == 1
        watch(page, page.url)


def test_a_match_that_fails_says_why_and_can_still_be_watched(site, open_page, check_accessible):
    page = open_page(tolerate=["WebSocket connection"])
    watch(page, start(site.serve(), rounds=60, pace=0.5))
    wait_for_step(page, 2)
    site.stop(kill=True)
    site.sql(f"UPDATE replays_episode SET attempts = {MAX_ATTEMPTS}")
    site.serve()
    assert_halted_with(page, "This match failed: its runner stopped each time that it played.")
    check_accessible(page)


def test_a_match_that_its_owner_stops_says_that_it_was_cut_short(site, page, open_page):
    owner = open_page()
    sign_in(owner, site.serve(), "owner")
    url = start(site, rounds=60, pace=0.5)
    wait_for_step(watch(page, url), 2)
    owner.goto(f"{url}manage/")
    owner.get_by_role("button", name="Stop").click()
    expect(page.locator(".results")).to_be_visible()
    assert_halted_with(page, "Cut short: ")
