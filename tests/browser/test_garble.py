import pytest
from playwright.sync_api import expect

from engine.garble.game import GARBLE
from engine.garble.view import Decision
from engine.record import Record
from tests.browser.conftest import DESKTOP, PHONE, step_of, watch
from tests.browser.test_player import imported
from tests.sites import REPLAYS, slug_in

TEXTS = [
    "<img src=x onerror=alert(1)> </table><b>SELL 5 ORE AT 12 &amp; {{ 7 }}\0",
    "😀" * 160,
    "\u202eשלום עולם SELL 5 TIN AT 9 مرحبا",
    "W" * 160,
    "SELL " + "FIFTEEN " * 15 + "TAR AT 99",
]
BOXES = """() => [".radio", ".market", ".seats", ".controls", ".side"].map(part => {
    const box = document.querySelector(part).getBoundingClientRect();
    return [box.x, box.width, box.height];
})"""


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_any_text_stays_text_and_never_moves_the_layout(
    shared_site, open_page, check_accessible, tmp_path, size
):
    table = GARBLE.table(GARBLE.configure(1, 6))
    while not table.reason:
        for seat in () if table.advance() else table.due():
            table.submit(seat, Decision(TEXTS[seat], notes=TEXTS[seat]), scripted=False)
    url = imported(shared_site, Record(GARBLE, table.config, TEXTS, table.events), tmp_path)
    page = watch(open_page(viewport=size), f"{url}?step=1")
    boxes = page.evaluate(BOXES)
    for text in TEXTS:
        page.keyboard.press("ArrowRight")
        expect(page.locator(".outcome q")).to_contain_text(text[:30])
        assert page.evaluate(BOXES) == boxes
        assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
    assert not page.locator("#player img[src=x]").count()
    check_accessible(page)


def test_a_findings_links_can_be_followed_one_after_another(shared_site, page):
    path = REPLAYS / "garble" / "mixed-01.json"
    slug = slug_in(shared_site.run("import_replays", path).stdout)
    watch(page, f"{shared_site.url}/e/{slug}/?step=999&tab=findings")
    findings = page.locator(".finding:visible")
    count = findings.count()
    for link in findings.filter(has=page.locator("a + a")).first.get_by_role("link").all():
        link.click()
        assert link.get_attribute("href") == f"?step={step_of(page)}"
    page.keyboard.press("Home")
    assert (count > 0, findings.count()) == (True, 0)
