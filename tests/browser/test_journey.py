"""A policy's author goes from a folder of replays to a shared verdict, by links alone."""

import re
import shutil

from playwright.sync_api import expect

from tests.browser.test_people import sign_in
from tests.sites import REPLAYS

FIRST, SECOND = "Sell whatever is dear.", "Never sell what you do not hold."


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def play_the_branch(page):
    expect(page.get_by_label("Turn", exact=True)).to_have_value("10")
    page.get_by_label("Pace").fill("0")
    press(page, "Start the branch")
    page.wait_for_selector("#player[data-ended]", timeout=60_000)
    follow(page, "Compare scores")


def test_an_author_finds_a_mistake_mends_the_prompt_compares_and_shares(
    site, claude, open_page, tmp_path, check_accessible
):
    folder = tmp_path / "league"
    folder.mkdir()
    for name in ("mixed-01.json", "scripted-01.json"):
        shutil.copy(REPLAYS / "garble" / name, folder)
    site.env |= claude.environment
    page = open_page(permissions=["clipboard-read", "clipboard-write"])
    sign_in(page, site.serve(), "alice")

    follow(page, "Open a replay")
    page.set_input_files("#folder", folder)
    follow(page, "See them in the library")
    page.get_by_role("link", name="Garble: terse-trader").click()
    page.wait_for_selector("#player[data-ready]")
    follow(page, "Results")
    expect(page.locator(".results tr").last).to_contain_text("Rivet")
    follow(page, "Findings")
    page.locator(".finding", has_text="Rivet offered to SELL ORE").get_by_role("link").click()
    expect(page.locator(".sentence")).to_contain_text("Rivet offers to sell 5 ORE")

    follow(page, "Branch")
    follow(page, "write a new one")
    page.get_by_label("Name").fill("careful")
    page.get_by_label("Prompt").fill(FIRST)
    press(page, "Create the policy")
    page.get_by_label("Rivet").select_option("careful:1")
    play_the_branch(page)
    assert FIRST in claude.requests[-1].text

    follow(page, "Edit Rivet’s prompt")
    page.get_by_label("Prompt").fill(SECOND)
    press(page, "Save as a new version")
    play_the_branch(page)
    assert SECOND in claude.requests[-1].text
    check_accessible(page)

    follow(page, "Compare versions 2 and 1 as Rivet")
    page.get_by_label("Tries").fill("2")
    page.keyboard.press("Tab")
    expect(page.locator("#estimate")).to_contain_text(re.compile(r"\(Rivet\) from turn 10"))
    expect(page.locator("#estimate")).to_contain_text("4 episodes")
    press(page, "Start the comparison")
    expect(page.get_by_role("heading", level=1)).to_have_text("careful:2 vs careful:1")
    expect(page.get_by_role("progressbar")).to_have_count(0, timeout=60_000)
    page.wait_for_load_state()
    verdict = page.locator(".sentence").inner_text()
    press(page, "Copy the link")

    friend = open_page()
    friend.goto(page.evaluate("navigator.clipboard.readText()"))
    expect(friend.locator(".sentence")).to_have_text(verdict)
    assert SECOND not in friend.content()
