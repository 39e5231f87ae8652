import json
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from engine.registry import GAMES
from tests.browser.conftest import PHONE, step_of, watch
from tests.browser.test_live import start, wait_for_step
from tests.sites import REPLAYS, slug_in

FRAMES = [(320, 360), (320, 400), (480, 360), (640, 480), (900, 600)]
# The parts that are not wholly in the window, or that lie on the part before them.
MISPLACED = """(selectors) => {
    const boxes = selectors.map(it => document.querySelector(it).getBoundingClientRect());
    return selectors.filter((_, i) => boxes[i].height < 14 || boxes[i].right > innerWidth + 1
        || boxes[i].bottom > innerHeight + 1 || boxes[i].top < (boxes[i - 1]?.bottom ?? 0) - 1);
}"""
PARTS = [".bar", ".headline", ".board", ".seats", ".controls"]
TRICK = "</script><!--<script>window.tricked = 1</script>"


def imported(site, path):
    return f"{site.url}/e/{slug_in(site.run('import_replays', path).stdout)}/"


@pytest.fixture(scope="module")
def episodes(shared_site):
    return {game: imported(shared_site, REPLAYS / game / "mixed-01.json") for game in GAMES}


def framed(page, folder, code):
    """Opens a page of another origin that holds this embed code, and returns the frame."""
    (folder / "blog.html").write_text(code)
    page.goto((folder / "blog.html").as_uri())
    page.frames[1].wait_for_selector("#player[data-ready]")
    return page.frames[1]


def test_share_fetches_its_pictures_only_when_opened_and_its_embed_code_works(
    episodes, page, tmp_path, check_accessible
):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    watch(page, episodes["babel"] + "?step=11").keyboard.press("ArrowRight")
    assert not [url for url in requests if re.search("card|qr", url)]
    page.get_by_role("button", name="Share").click()
    page.wait_for_function("() => [...document.images].every(it => it.naturalWidth)")
    assert {episodes["babel"] + it + "?step=12" for it in ("card.png", "qr.svg")} <= set(requests)
    check_accessible(page)
    assert step_of(framed(page, tmp_path, page.get_by_label("Embed it").input_value())) == 12


@pytest.mark.parametrize("game", GAMES)
def test_an_embed_fits_every_frame_and_is_accessible(episodes, page, game, check_accessible):
    watch(page, episodes[game] + "embed/?round=2")
    for width, height in FRAMES:
        page.set_viewport_size({"width": width, "height": height})
        for key in ("Home", "ArrowDown", "ArrowDown", "ArrowRight", "End"):
            page.keyboard.press(key)
            assert page.evaluate(MISPLACED, PARTS) == [], (width, height, key)
    page.keyboard.press("ArrowUp")
    check_accessible(page)
    page.set_viewport_size({"width": 320, "height": 400})
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()
    page.get_by_role("button", name=re.compile("notes")).first.click()
    expect(page.locator(".jottings").first).to_be_visible()


def test_an_embed_follows_a_live_match_and_links_to_its_step(shared_site, page, tmp_path):
    url = start(shared_site, "garble", rounds=24, pace=0.2)
    frame = framed(page, tmp_path, f'<iframe src="{url}embed/" width=320 height=400></iframe>')
    expect(frame.get_by_text("Live", exact=True)).to_be_visible()
    wait_for_step(frame, step_of(frame) + 4)
    frame.get_by_role("link", name="Previous step").click()
    expect(frame.get_by_role("link", name="Back to live")).to_be_in_viewport(ratio=1)
    with page.context.expect_page() as opened:
        frame.get_by_role("link", name="Open in Babelsite").click()
    expect(opened.value).to_have_url(f"{url}?step={step_of(frame)}")


@pytest.mark.parametrize("game", GAMES)
def test_the_offline_file_plays_from_disk_and_its_notes_stay_text(
    shared_site, page, open_page, tmp_path, game, check_accessible
):
    replay = json.loads((REPLAYS / game / "mixed-02.json").read_bytes())
    key = "text" if game == "babel" else "notes"
    step, event = next(it for it in enumerate(replay["events"]) if it[0] > 20 and it[1].get(key))
    event[key] = TRICK
    (tmp_path / "replay.json").write_text(json.dumps(replay))
    watch(page, f"{imported(shared_site, tmp_path / 'replay.json')}?step={step}")
    sentence = page.inner_text(".sentence")
    page.keyboard.press("Home")
    page.get_by_role("button", name="Share").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="plays offline").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)

    disk, requests = open_page(offline=True), []
    disk.on("request", lambda request: requests.append(request.url))
    watch(disk, f"{file.as_uri()}?step={step}")
    assert (step_of(disk), disk.inner_text(".sentence")) == (step, sentence)
    notes = "[...document.querySelectorAll('.notes')].map(it => it.innerText).join()"
    assert TRICK in disk.evaluate(notes) and not disk.evaluate("window.tricked")
    assert disk.evaluate("document.fonts.load('9px Glyphs', '⚓').then(it => it.length)") == 1
    check_accessible(disk)
    disk.keyboard.press("Space")
    wait_for_step(disk, step + 1)
    disk.get_by_role("link", name="Results").click()
    expect(disk.locator(".results")).to_be_visible()
    links = disk.evaluate("[...document.links].map(it => it.href)")
    assert {it.partition("?")[0] for it in links + requests if it[:5] != "data:"} == {file.as_uri()}


def test_an_exported_site_opens_from_disk(shared_site, episodes, page, tmp_path, check_accessible):
    shared_site.run("export_site", tmp_path, *episodes.values())
    page.goto((tmp_path / "index.html").as_uri())
    check_accessible(page)
    page.get_by_role("link", name="Garble").click()
    page.wait_for_selector("#player[data-ready]")
    page.get_by_role("link", name="Babelsite").click()
    expect(page.get_by_role("heading")).to_have_text("2 episodes to watch")


def test_tv_waits_shows_a_match_and_its_results_and_moves_on(site, page, check_accessible):
    page.goto(f"{site.serve().url}/tv/")
    expect(page.get_by_role("heading")).to_have_text("Nothing is live")
    check_accessible(page)
    first = start(site, "babel", rounds=6, pace=0.5)
    expect(page.get_by_alt_text(f"A QR code for {first}")).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("1 watching")).to_be_visible()
    second = start(site, "garble", rounds=24, pace=1)
    expect(page.locator(".results")).to_be_visible(timeout=60_000)
    expect(page.get_by_text("The next match follows")).to_be_visible()
    expect(page.get_by_alt_text(f"A QR code for {second}")).to_be_visible(timeout=40_000)
    check_accessible(page)


def test_tv_keeps_the_house_playing_and_fills_any_screen(site, page):
    page.goto(f"{site.serve(house=True).url}/tv/")
    page.wait_for_selector("#player[data-ready][data-live]")
    for width, height in [(1920, 1080), (1280, 720), (1024, 768), (3840, 2160)]:
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function(
            "(zoom) => Math.abs(document.querySelector('main').currentCSSZoom - zoom) < 0.01",
            arg=width / 1200,
        )
        assert page.evaluate(MISPLACED, PARTS) == []
        assert page.locator(".board").bounding_box()["height"] > height / 2
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    mine = start(site, rounds=60, pace=1)
    expect(page.get_by_alt_text(f"A QR code for {mine}")).to_be_visible()
