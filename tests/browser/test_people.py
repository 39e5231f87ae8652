import json

from playwright.sync_api import expect

from tests.fake_claude import FakeClaude
from tests.sites import slug_in, wait_until


def sign_in(page, site, name):
    page.goto(site.run("invite", name).stdout.strip())
    page.get_by_role("button", name=f"Sign in as {name}").click()
    expect(page.get_by_text(f"You are signed in as {name}.")).to_be_visible()


def test_a_newcomer_writes_a_policy_revises_it_and_watches_it_play(site, page, check_accessible):
    with FakeClaude() as claude:
        site.env |= claude.environment
        sign_in(page, site.serve(), "alice")
        page.get_by_role("link", name="Write a Babel policy").click()
        page.get_by_label("Name").fill("terse one")
        page.get_by_label("Prompt").fill("Send the shape first.\nKeep notes.")
        check_accessible(page)
        page.get_by_role("button", name="Create the policy").click()
        page.get_by_role("link", name="Edit").click()
        page.get_by_label("Prompt").fill("Send the colour first.\nKeep notes.")
        page.get_by_role("button", name="Save as a new version").click()
        expect(page.locator("ins")).to_have_text("colour")
        policy_url = page.url

        page.get_by_role("link", name="Play this").click()
        page.get_by_label("Rounds").fill("2")
        page.get_by_label("Pace").fill("0")
        page.get_by_role("button", name="Start").click()
        page.wait_for_url("**/e/*/**")
        slug = slug_in(page.url)
        wait_until(lambda: json.loads(site.get(f"/api/episodes/{slug}"))["ended_at"])
        assert "Send the colour first.\nKeep notes." in claude.requests[0].text

    page.goto(policy_url)
    expect(page.get_by_text("0 of 2 moves")).to_be_visible()
    check_accessible(page)
    page.goto(f"{site.url}/e/{slug}/manage/")
    check_accessible(page)


def test_the_lists_and_the_account_are_accessible(shared_site, page, check_accessible):
    page.goto(f"{shared_site.url}/account/")
    check_accessible(page)
    sign_in(page, shared_site, "owner")
    check_accessible(page)
    page.goto(f"{shared_site.url}/account/")
    page.get_by_label("Name of a new token").fill("notebook")
    page.get_by_role("button", name="Create a token").click()
    assert page.get_by_label("Copy your new token").input_value().startswith("babelsite_")
    check_accessible(page)
    page.get_by_role("link", name="Admin").click()
    expect(page.get_by_role("link", name="Episodes")).to_be_visible()


def test_the_api_docs_work_with_nothing_from_elsewhere(shared_site, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"{shared_site.url}/api/docs")
    page.get_by_text("List Episodes").click()
    page.get_by_role("button", name="Try it out").click()
    with page.expect_response("**/api/episodes*") as answer:
        page.get_by_role("button", name="Execute").click()
    assert "episodes" in answer.value.json()
    assert all(url.startswith((shared_site.url, "data:")) for url in requested)
