import re

import pytest
from playwright.sync_api import expect

from tests.replay_forms import encoded, reference
from tests.sites import REPLAYS

REFUSED = ["status of 400"]


@pytest.fixture(scope="module")
def url(shared_site):
    shared_site.run("import_replays", "--public", *REPLAYS.glob("*/mixed-0[123].json"))
    return shared_site.url


def drop(page, *paths):
    """A real drop, as from a file manager, so that folders are entries."""
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 300, "data": data})


def test_typing_narrows_the_list_and_the_url_holds_the_query(page, url, check_accessible):
    page.goto(f"{url}/library/?source=imported")
    page.get_by_label("Search").press_sequentially("four tin ti")
    expect(page).to_have_url(f"{url}/library/?q=four+tin+ti&source=imported")
    expect(page.get_by_label("Search")).to_be_focused()
    expect(page.locator(".means")).to_contain_text("say-it-twice")
    expect(page.locator(".episodes")).not_to_contain_text("Babel")
    check_accessible(page)
    page.locator(".hit", has_text="4 FOUR TIN TIN AT 13 13").click()
    expect(page.locator("#player")).to_have_attribute("data-step", "3")
    page.go_back()
    expect(page.get_by_label("Search")).to_have_value("four tin ti")
    expect(page.locator(".hit").first).to_be_visible()


def test_a_pooled_cell_leads_to_a_step(page, url, check_accessible):
    page.goto(f"{url}/library/?game=garble&source=imported")
    page.get_by_role("link", name="By policy").click()
    check_accessible(page)
    page.locator("a[href*='/tickets/']").first.click()
    check_accessible(page)
    page.locator(".evidence li a").first.click()
    expect(page).to_have_url(re.compile(r"/e/\w+/\?step=\d+"))


def test_a_download_streams_through_the_server(page, url):
    page.goto(f"{url}/library/?game=garble&source=imported&seed=42")
    with page.expect_download() as download:
        page.get_by_role("link", name="A row for each seat").click()
    assert "say-it-twice" in download.value.path().read_text()


def test_a_dropped_file_opens(page, url):
    page.goto(f"{url}/upload/")
    drop(page, REPLAYS / "babel" / "mixed-04.json")
    expect(page.locator("#player")).to_be_visible()


def test_a_dropped_folder_gives_each_file_its_verdict(open_page, url, tmp_path, check_accessible):
    (tmp_path / "inner").mkdir()
    for name in ("one", "inner/same"):
        (tmp_path / name).write_bytes(encoded(reference()))
    for name in ("<b>.txt", ".hidden"):
        (tmp_path / name).write_text("hello")
    page = open_page(tolerate=REFUSED)
    page.goto(f"{url}/upload/")
    drop(page, tmp_path)
    expect(page.get_by_role("status")).to_have_text("2 opened, 1 refused")
    expect(page.locator("#outcomes .badge")).to_have_text(["Refused", "Imported", "Already here"])
    expect(page.locator("#outcomes li").first).to_contain_text("<b>.txt")
    check_accessible(page)


def test_stop_sends_no_more_files(page, url):
    page.goto(f"{url}/upload/")
    held = []
    page.route("**/upload/", lambda route: held.append(route))
    with page.expect_request("**/upload/"):
        page.set_input_files("#files", sorted((REPLAYS / "odd").iterdir()))
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("status")).to_have_text("3 not sent")
    assert len(held) <= 1


def test_uploading_and_searching_work_without_javascript(open_page, url):
    page = open_page(java_script_enabled=False)
    page.goto(f"{url}/upload/")
    page.get_by_label("Replay files").set_input_files(sorted((REPLAYS / "odd").iterdir()))
    page.get_by_role("button", name="Open").click()
    expect(page.locator("#outcomes .good")).to_have_count(3)
    page.goto(f"{url}/library/")
    page.get_by_label("Search").fill("chatterbox")
    page.get_by_role("button", name="Search").click()
    expect(page.locator(".episodes")).not_to_contain_text("Babel")
