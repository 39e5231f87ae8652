from playwright.sync_api import expect

from tests.sites import wait_until


def test_a_visitor_finds_house_matches_live_and_their_cards_move(site, page, check_accessible):
    site.serve(house=True)
    page.goto(site.url)
    cards = page.locator(".live-cards .card:visible")
    expect(cards).to_have_count(2, timeout=20_000)
    link = cards.first.get_by_role("link")
    link.focus()
    before = cards.first.inner_text()
    wait_until(lambda: cards.first.inner_text() != before)
    expect(link).to_be_focused()
    check_accessible(page)
    link.click()
    expect(page.locator("#player")).to_have_attribute("data-live", "")


def test_a_visitor_starts_a_match_and_branches_from_it(shared_site, open_page, check_accessible):
    page = open_page(tolerate=["status of 400"])
    page.goto(f"{shared_site.url}/start/")
    expect(page.get_by_label("Babel")).to_be_checked()
    page.get_by_label("Garble").check()
    page.get_by_label("Turns").fill("5")
    page.get_by_label("Seat 5").select_option("shark")
    page.get_by_label("Pace").fill("0")
    page.get_by_role("button", name="Start the match").click()
    expect(page.get_by_text("Turns must be a whole number from 6 to 24.")).to_be_visible()
    expect(page.get_by_label("Seat 5")).to_have_value("shark")
    check_accessible(page)
    page.get_by_label("Turns").fill("6")
    page.get_by_role("button", name="Start the match").click()
    page.wait_for_url("**/e/**")
    episode = page.url.partition("?")[0]
    wait_until(lambda: page.request.get(f"{episode}replay.json").ok)

    page.goto(f"{episode}branch/?step=999")
    expect(page.get_by_label("Turn", exact=True)).to_have_value("6")
    check_accessible(page)
    page.get_by_role("button", name="Start the branch").click()
    page.get_by_role("link", name="Compare scores").click()
    expect(page.locator(".score-lines li")).to_have_count(5)
    check_accessible(page)
