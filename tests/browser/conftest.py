"""Real Chromium. A test fails if any page that it opened logged an error or threw."""

from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.programs import require_program

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 844}
LOOKS = [(size, theme) for size in (DESKTOP, PHONE) for theme in ("light", "dark")]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

expect.set_options(timeout=20_000)


@contextmanager
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = require_program(*names, install="apt install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


# Playwright holds the thread's event loop while it is open, so it must close before async tests.
@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_page(browser):
    """Opens a page in a browser of its own. Takes Playwright's context options.

    `tolerate` lists parts of the console errors that the test causes on purpose.
    """
    contexts, errors = [], []

    def open_page(tolerate=(), **options):
        def note(text):
            if not any(part in text for part in tolerate):
                errors.append(text)

        contexts.append(browser.new_context(**{"viewport": DESKTOP, **options}))
        page = contexts[-1].new_page()
        page.on("console", lambda message: message.type == "error" and note(message.text))
        page.on("pageerror", lambda error: note(str(error)))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(open_page):
    return open_page()


@pytest.fixture
def check_accessible():
    """Runs axe on a page as it stands, at both sizes and in both themes."""

    def check(page):
        for size, theme in LOOKS:
            page.set_viewport_size(size)
            page.emulate_media(color_scheme=theme, reduced_motion="reduce")
            results = Axe().run(page)
            assert not results.violations_count, (size, theme, results.generate_report())
            assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
        page.set_viewport_size(DESKTOP)

    return check


def watch(page, url):
    """Opens an episode's page, and waits until it seeks locally."""
    page.goto(url)
    page.wait_for_selector("#player[data-ready]")
    return page


def step_of(page):
    return int(page.get_attribute("#player", "data-step"))
