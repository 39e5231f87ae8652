"""The episode page's speed and size, for every game, with its house bots in every seat."""

import os
import sys
import tempfile
import time
from itertools import pairwise
from random import Random
from statistics import median, quantiles

import django
from websockets.sync.client import connect

from engine.registry import GAMES
from tests.browser.conftest import DESKTOP, chromium, watch
from tests.sites import Site

SEEDS = range(5)
UP_TO_LAYOUT = ("Script", "RecalcStyle", "Layout")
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
SEEK = """async (share) => {
    const range = document.querySelector("#player input[type=range]");
    const started = performance.now();
    range.value = Math.round(share * range.max);
    range.dispatchEvent(new Event("input", {bubbles: true}));
    document.body.getBoundingClientRect();
    const took = performance.now() - started;
    await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
    return took;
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


def cpu_meter(page):
    """Reads the seconds of CPU that the page's main thread has spent, on all tasks or some."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def read(*kinds):
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return sum(it["value"] for it in metrics if it["name"].removesuffix("Duration") in kinds)

    return read


def seek_times(page, cpu):
    """The 95th percentiles of wall and CPU milliseconds, and the requests that seeking made."""
    requests, walls, readings = [], [], [cpu(*UP_TO_LAYOUT)]
    page.on("request", lambda request: requests.append(request.url))
    luck = Random(0)
    for _ in range(200):
        walls.append(page.evaluate(SEEK, luck.random()))
        readings.append(cpu(*UP_TO_LAYOUT))
    spent = [1000 * (after - before) for before, after in pairwise(readings)]
    return quantiles(walls, n=20)[-1], quantiles(spent, n=20)[-1], len(requests)


def busy_share(page, cpu, seconds=5):
    page.wait_for_timeout(1000)
    before = cpu("Task")
    page.wait_for_timeout(1000 * seconds)
    return 100 * (cpu("Task") - before) / seconds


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
        cpu = cpu_meter(page)
        show("main thread while paused", busy_share(page, cpu), 0.3, "%")
        wall, spent, requests = seek_times(page, cpu)
    show("random seek in the longest, p95", wall, 16, "ms")
    show("the same in CPU time, which a busy machine inflates less", spent, 16, "ms")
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
