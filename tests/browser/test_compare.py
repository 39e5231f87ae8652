import re

from playwright.sync_api import expect

from tests.browser.conftest import step_of
from tests.browser.test_people import sign_in
from tests.model_seats import PROMPT


def test_an_author_sees_the_cost_then_progress_across_a_restart_then_the_verdict(
    site, claude, open_page, check_accessible
):
    site.env |= claude.environment
    (site.home / "mine.txt").write_text(PROMPT)
    site.run("league", "babel", "--enter", site.home / "mine.txt")
    page = open_page(tolerate=["ERR_CONNECTION", "ERR_EMPTY", "htmx:"])
    sign_in(page, site.serve(), "owner")
    page.goto(
        f"{site.url}/compare/?game=babel&candidates=mine:1&candidates=scribe&seeds=3&rounds=4"
    )
    expect(page.get_by_text("for 48 model calls")).to_be_visible()
    check_accessible(page)
    claude.latency = 0.5
    page.get_by_role("button", name="Start the comparison").click()
    expect(page.get_by_text(re.compile(r"[1-9]\d* of 24 episodes"))).to_be_visible(timeout=60_000)

    site.stop(kill=True)
    claude.latency = 0
    site.serve()
    expect(page.get_by_role("progressbar")).to_have_count(0, timeout=60_000)
    expect(page.get_by_role("row", name=re.compile(r"^mine .* 12 \$"))).to_be_visible()
    check_accessible(page)

    page.evaluate("delete Navigator.prototype.clipboard")
    page.get_by_role("button", name="Copy as Markdown").click()
    page.get_by_label("How many more").evaluate(
        "it => it.replaceWith(document.createElement('textarea'))"
    )
    page.locator("form textarea").press("Control+V")
    expect(page.locator("form textarea")).to_have_value(re.compile(r"\| mine \| 12 \|"))

    link = page.get_by_role("link", name="With scribe").first
    step = int(link.get_attribute("href").rpartition("=")[2])
    link.click()
    assert step_of(page) == step


def test_staff_order_league_episodes_and_the_table_fills_by_itself(site, page, check_accessible):
    sign_in(page, site.serve(), "owner")
    page.goto(f"{site.url}/league/")
    for game in "Babel", "Garble":
        page.get_by_label(f"How many more episodes of {game}").fill("6")
        page.keyboard.press("Enter")
        table = page.get_by_role("region", name=f"{game}: who does well with whom")
        expect(table).to_be_visible(timeout=60_000)
    expect(page.get_by_role("progressbar")).to_have_count(0, timeout=60_000)
    check_accessible(page)
