"""The episode page's speed and size, for every game, with its house bots in every seat."""

import os
import sys
import tempfile
import time
from statistics import median, quantiles

import django
from websockets.sync.client import connect

from engine.registry import GAMES
from tests.browser.conftest import DESKTOP, chromium, watch
from tests.sites import Site

SEEDS = range(5)
SLOW_LINE = {
    "offline": False,
    "latency": 150,
    "downloadThroughput": 1.6e6 / 8,
    "uploadThroughput": 750e3 / 8,
}
# The step is on screen once it is painted and its glyphs' font has come.
ON_SCREEN = """() => Math.max(
    performance.getEntriesByName("first-contentful-paint")[0].startTime,
    ...performance.getEntriesByType("resource")
        .filter(it => it.name.endsWith(".woff2")).map(it => it.responseEnd))"""
SEEKS = """async (count) => {
    const range = document.querySelector("#player input[type=range]");
    const times = [];
    for (let seek = 1; seek <= count; seek++) {
        await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
        const started = performance.now();
        range.value = (seek * seek * 7919 + seek * 104729) % 1000003 % (Number(range.max) + 1);
        range.dispatchEvent(new Event("input", {bubbles: true}));
        document.body.getBoundingClientRect();
        times.push(performance.now() - started);
    }
    return times;
}"""


def show(what, figure, target, unit):
    verdict = "" if figure <= target else "  MISSED"
    print(f"  {what:<58}{figure:>8.2f} {unit:<3} target {target:g}{verdict}", flush=True)


def play(site, game, seed, rounds):
    seats = ",".join(game.house_bots)
    return site.play(game.name, "--seed", seed, "--rounds", rounds, "--seats", seats)


def cold_link(browser, url):
    """Seconds until the step is on screen, and kilobytes until the episode scrubs locally."""
    with browser.new_context(viewport=DESKTOP) as context:
        page = context.new_page()
        devtools, sizes = context.new_cdp_session(page), []
        devtools.on("Network.loadingFinished", lambda it: sizes.append(it["encodedDataLength"]))
        devtools.send("Network.enable")
        devtools.send("Network.emulateNetworkConditions", SLOW_LINE)
        watch(page, url).wait_for_load_state("networkidle")
        return page.evaluate(ON_SCREEN) / 1000, sum(sizes) / 1000


def seek_times(page):
    """The 95th percentile in milliseconds, and the requests that seeking made."""
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    return quantiles(page.evaluate(SEEKS, 300), n=20)[-1], len(requests)


def busy_share(page, seconds=5):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy():
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    page.wait_for_timeout(1000)
    before = busy()
    page.wait_for_timeout(1000 * seconds)
    return 100 * (busy() - before) / seconds


def socket_kilobytes(site, slug):
    with connect(site.socket_url(slug, "as=spectator"), compression=None) as socket:
        return sum(len(frame.encode()) + 4 for frame in socket) / 1000


def drawing_milliseconds(game):
    """CPU time from the stored log's JSON to the compressed steps, for seeds not seen before."""
    from engine.match import Step
    from engine.record import Record
    from replays.stage.reel import Reel
    from replays.views.episode import steps_json
    from replays.views.http import COMPRESSORS
    from tests.episodes import played

    times = []
    for seed in range(100, 109):
        record = played(game.name, seed=seed, rounds=game.default_rounds)
        log = [event.to_json() for event in record.events]
        started = time.process_time()
        reel = Reel(Record(game, record.config, record.policy_names, []), None)
        reel.extend(Step(game.read_event(event)) for event in log)
        COMPRESSORS["br"](steps_json(reel).encode())
        times.append(1000 * (time.process_time() - started))
    return median(times)


def measure(game, site, browser):
    default, most = game.default_rounds, game.round_range[-1]
    slugs = [play(site, game, seed, default) for seed in SEEDS]
    longest = play(site, game, 0, most)
    print(f"{game.title}, {default} {game.round_word}s; the longest has {most}")
    loads = [cold_link(browser, f"{site.url}/e/{slug}/?round=7") for slug in slugs]
    seconds, sizes = zip(*loads, strict=True)
    show("cold link to its step on screen, median", median(seconds), 0.7, "s")
    show("bytes until it scrubs locally, most", max(sizes), 74, "KB")
    with browser.new_context(viewport=DESKTOP) as context:
        page = watch(context.new_page(), f"{site.url}/e/{longest}/?round=7")
        show("main thread while paused", busy_share(page), 0.3, "%")
        milliseconds, requests = seek_times(page)
    show("random seek in the longest, p95", milliseconds, 16, "ms")
    show("requests while seeking", requests, 0, "")
    show("socket bytes, most", max(socket_kilobytes(site, slug) for slug in slugs), 400, "KB")
    show("socket bytes of the longest", socket_kilobytes(site, longest), 1000, "KB")
    show("server CPU for all the steps, median", drawing_milliseconds(game), 200, "ms")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    with tempfile.TemporaryDirectory() as home, Site(home) as site, chromium() as browser:
        site.serve()
        for name in sys.argv[1:] or GAMES:
            measure(GAMES[name], site, browser)
