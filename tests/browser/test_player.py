import json
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from engine.babel.events import PairMove, Pick
from engine.registry import GAMES
from engine.replay import replay_document
from tests.browser.conftest import DESKTOP, PHONE, step_of, watch
from tests.episodes import played
from tests.sites import slug_in

RECORD = played("babel", seed=7, rounds=24)
ALIASES = RECORD.table().aliases
HOSTILE = "</script><img src=x onerror=alert(1)> &amp; \u202eright\0 {{ 7 }} 😀 " + "W" * 400
SCREEN = """() => Object.fromEntries([...document.querySelectorAll("[data-panel]:not(:empty)")]
    .filter(slot => !slot.closest("[hidden]"))
    .map(slot => [slot.dataset.panel, slot.innerHTML]))"""
LINES = "[data-lines] li:visible"


def imported(site, record, folder):
    path = folder / "replay.json"
    path.write_text(json.dumps(replay_document(record)))
    return f"{site.url}/e/{slug_in(site.run('import_replays', path).stdout)}/"


@pytest.fixture(scope="module")
def url(shared_site, tmp_path_factory):
    return imported(shared_site, RECORD, tmp_path_factory.mktemp("replay"))


@pytest.fixture(scope="module", params=GAMES)
def any_url(request, shared_site, tmp_path_factory):
    record = played(request.param, seed=2, rounds=GAMES[request.param].default_rounds)
    return imported(shared_site, record, tmp_path_factory.mktemp("replay"))


def expect_step(page, step):
    expect(page.locator("#player")).to_have_attribute("data-step", str(step))


def test_a_replay_opens_paused_on_the_end_of_round_one_and_spoils_nothing(page, url):
    watch(page, url)
    assert step_of(page) == 5
    expect(page.locator(LINES)).to_have_count(6)
    marks = page.locator("[data-marks] i")
    expect(marks.nth(3)).to_be_in_viewport(ratio=0.9)
    expect(marks.nth(4)).not_to_be_in_viewport()
    page.keyboard.press("ArrowLeft")
    expect(marks.nth(3)).to_be_hidden()
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    page.get_by_role("link", name="Results").click()
    expect(page.locator(".results")).to_contain_text("Listeners found")


def test_keys_move_by_step_by_round_and_to_key_moments(page, url):
    watch(page, url)
    presses = {
        "ArrowRight": 6,
        "ArrowDown": 10,
        "ArrowLeft": 9,
        "ArrowUp": 5,
        "End": 121,
        "Home": 0,
    }
    for key, step in presses.items():
        page.keyboard.press(key)
        assert step_of(page) == step
    miss = next(i for i, it in enumerate(RECORD.events) if isinstance(it, Pick) and not it.correct)
    page.keyboard.press("n")
    assert step_of(page) == miss
    page.keyboard.press("n")
    page.keyboard.press("p")
    assert step_of(page) == miss
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_be_visible()


def test_keys_leave_form_fields_and_shortcuts_alone(page, url):
    watch(page, url)
    page.keyboard.press("Control+ArrowRight")
    page.get_by_label("Speed").press("ArrowDown")
    assert step_of(page) == 5
    expect(page.get_by_label("Speed")).to_have_value("2")


def test_space_plays_to_the_end_and_stops(page, url):
    watch(page, url + "?step=118")
    page.get_by_label("Speed").select_option("8")
    page.keyboard.press("Space")
    expect_step(page, 121)
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_the_scrubber_goes_by_its_picture_and_makes_no_request(page, url):
    watch(page, url).wait_for_load_state("networkidle")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    scrubber = page.get_by_role("slider")
    box = scrubber.bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 11.9 / 24, box["y"] + 20, steps=4)
    page.mouse.up()
    expect_step(page, 60)
    expect(scrubber).to_have_value("60")
    scrubber.fill("17")
    expect_step(page, 17)
    assert requests == []


def test_a_second_browser_opens_the_address_on_the_same_frame(page, open_page, any_url):
    watch(page, any_url)
    entries = page.evaluate("history.length")
    for key in ["End", "Home", *["ArrowDown"] * 7, "ArrowLeft"]:
        page.keyboard.press(key)
    page.get_by_role("link", name="Findings").click()
    expect(page).to_have_url(f"{any_url}?step={step_of(page)}&tab=findings")
    assert page.evaluate("history.length") == entries
    other = watch(open_page(), page.url)
    assert other.evaluate(SCREEN) == page.evaluate(SCREEN)
    assert other.inner_text("#player") == page.inner_text("#player")


def test_share_copies_the_link_with_or_without_the_position(open_page, url):
    page = watch(open_page(permissions=["clipboard-read", "clipboard-write"]), url + "?round=7")
    page.get_by_role("button", name="Share").click()
    dialog = page.get_by_role("dialog", name="Share")
    expect(dialog).to_contain_text("serve --share")

    def copied():
        dialog.get_by_role("button", name="Copy").first.click()
        expect(dialog.get_by_role("button", name="Copied")).to_be_visible()
        return page.evaluate("navigator.clipboard.readText()")

    assert copied() == url + "?step=35"
    dialog.get_by_label("Open at this step").uncheck()
    assert copied() == url


def test_share_copies_where_there_is_no_clipboard_api(page, url):
    page.add_init_script("delete Navigator.prototype.clipboard")
    watch(page, url).get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()


def test_links_that_take_a_step_follow_the_playhead(page, url):
    watch(page, url).keyboard.press("ArrowDown")
    page.get_by_role("button", name="More").click()
    expect(page.get_by_role("link", name="Branch from here")).to_have_attribute(
        "href", url + "branch/?step=10"
    )


def test_the_transcript_follows_until_it_is_scrolled_and_a_line_goes_there(page, url):
    watch(page, url + "?round=12")
    current = page.locator("[data-lines] [aria-current]")
    page.keyboard.press("ArrowDown")
    expect(current).to_be_in_viewport(ratio=0.9)
    page.locator(".transcript").evaluate("box => box.scrollTop = -600")
    line = page.locator(LINES).nth(35)
    top = line.bounding_box()["y"]
    page.keyboard.press("ArrowDown")
    assert line.bounding_box()["y"] == pytest.approx(top, abs=1)
    assert page.evaluate("scrollY") == 0
    line.click()
    assert step_of(page) == 35
    expect(current).to_be_in_viewport(ratio=0.9)


@pytest.mark.parametrize("lens", ["", f"&as={ALIASES[2]}"])
def test_without_a_script_the_controls_lead_to_the_same_steps(page, open_page, url, lens):
    plain = open_page(java_script_enabled=False)
    plain.goto(f"{url}?round=2{lens}")
    watch(page, plain.url)
    names = ["Next step", "Next round", "Next round", "Previous step", "Previous round"]
    for name in [*names, "Last step", "Previous round", "First step", "Next round"]:
        before = step_of(page)
        for each in (plain, page):
            each.get_by_role("link", name=name).click()
        assert step_of(page) != before
        expect_step(plain, step_of(page))
        assert plain.inner_text(".stage") == page.inner_text(".stage")
    plain.get_by_role("button", name="Rules").click()
    expect(plain.get_by_role("dialog")).to_contain_text("two pairs")


def test_watching_as_a_seat_keeps_the_place_and_skips_what_it_did_not_see(page, url):
    watch(page, url + "?step=32").keyboard.press("ArrowRight")
    page.get_by_role("button", name="Watch as").click()
    page.get_by_role("dialog").get_by_role("link", name=ALIASES[0]).click()
    page.wait_for_selector("#player[data-lens][data-ready]")
    assert step_of(page) == 33
    page.keyboard.press("ArrowRight")
    assert step_of(page) == 36
    expect(page).to_have_url(re.compile(f"step=36&as={ALIASES[0]}$"))
    assert not set(RECORD.policy_names) & set(re.findall(r"\w+", page.content()))


def test_pointing_at_a_glyph_lights_up_its_token_in_every_alphabet(page, url):
    watch(page, url + "?round=12")
    tile = page.locator(".message i").first
    tile.hover()
    lit = page.eval_on_selector_all(
        "[data-k]",
        "all => all.filter(it => getComputedStyle(it).boxShadow != 'none')"
        ".map(it => [it.dataset.k, it.textContent])",
    )
    assert {key for key, _ in lit} == {tile.get_attribute("data-k")}
    assert len({glyph for _, glyph in lit}) > 1


def test_hostile_notes_and_names_stay_text_and_open_whole(page, shared_site, tmp_path):
    events = [
        replace(it, text=f"{HOSTILE} n{it.round}") if isinstance(it, PairMove) else it
        for it in RECORD.events
    ]
    record = replace(RECORD, events=events, policy_names=[HOSTILE[:38] + "W" * 40] * 4)
    watch(page, imported(shared_site, record, tmp_path)).keyboard.press("ArrowDown")
    page.get_by_role("button", name=f"{ALIASES[0]}’s notes").click()
    sheet = page.locator(".sheet:popover-open")
    expect(sheet.locator(".notes")).to_contain_text("<img src=x onerror=alert(1)> &amp;")
    expect(sheet.locator("ins")).to_have_text("n1")
    expect(sheet.get_by_text("n0")).to_be_hidden()
    sheet.get_by_label("Show removed words").check()
    expect(sheet.get_by_text("n0")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.press("End")
    assert page.locator("img[src=x]").count() == 0
    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        assert page.evaluate("document.documentElement.scrollWidth") == size["width"]


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_player_fits_the_screen_and_nothing_jumps(open_page, any_url, size):
    page = watch(open_page(viewport=size), any_url + "?step=0")
    boxes = """() => JSON.stringify([...document.querySelectorAll(
        ".headline, .stage, .seat, .side, .controls")].map(it => it.getBoundingClientRect()))"""
    layouts = set()
    for key in ["ArrowRight"] * 14 + ["End", "ArrowLeft"]:
        layouts.add(page.evaluate(boxes))
        page.keyboard.press(key)
    assert len(layouts) == 1
    for part in (".sentence", ".controls", *([".stage", ".seats"] if size == DESKTOP else [])):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_a_tap_does_what_a_pointer_does_and_every_target_is_big_enough(open_page, url):
    page = watch(open_page(viewport=PHONE, has_touch=True, is_mobile=True), url)
    scrubber = page.get_by_role("slider")
    scrubber.tap(position={"x": scrubber.bounding_box()["width"] * 11.9 / 24, "y": 20})
    expect_step(page, 60)
    expect(scrubber).to_have_value("60")
    expect(page.locator(".pair", has=page.locator(".active span"))).to_be_in_viewport(ratio=0.99)
    expect(page.locator(LINES)).to_have_count(61)  # those ahead are hidden a moment later
    for target in page.locator("#player :is(a, button, select, input):visible").all():
        box = target.bounding_box()
        assert min(box["width"], box["height"]) > 43.5, target.evaluate("it => it.outerHTML")


def test_axe_finds_nothing(page, any_url, check_accessible):
    check_accessible(watch(page, any_url + "?round=7"))
    page.get_by_role("link", name="Findings").click()
    page.get_by_role("link", name="Results").click()
    check_accessible(page)
    page.get_by_role("button", name="Share").click()
    check_accessible(page)


def test_axe_finds_nothing_under_a_lens(page, url, check_accessible):
    check_accessible(watch(page, f"{url}?step=32&as={ALIASES[1]}"))


def test_on_a_phone_a_miss_has_a_shape_and_the_sentence_stays_above_the_tabs(open_page, url):
    page = watch(open_page(viewport=PHONE), url + "?round=20")
    expect(page.locator(".marks .hit").first).to_have_css("clip-path", "none")
    expect(page.locator(".marks .miss").first).not_to_have_css("clip-path", "none")
    page.get_by_role("link", name="Findings").click()
    expect(page.locator(".stage")).not_to_be_in_viewport()
    expect(page.locator(".sentence")).to_be_in_viewport(ratio=0.99)
