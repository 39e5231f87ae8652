"""Cached pages beside an empty Django view, in requests for each second of the server's CPU."""

import asyncio
import sys
import time
from collections import defaultdict
from statistics import median

import aiohttp

from babelsite.network import open_files_raise
from tests.benchmarks.servers import django_start, report, serve, server

MODULE = "tests.benchmarks.site"
ROUNDS = 3
REQUESTS = 300
AT_ONCE = 16
RUSH = 3000


def serve_site():
    django_start()
    from django.conf import settings
    from django.core.handlers.asgi import ASGIHandler
    from django.http import HttpResponse
    from django.test import Client
    from django.urls import path

    from babelsite.management.commands.serve import warm_application
    from babelsite.urls import urlpatterns
    from replays.services.house import house_first_episodes
    from replays.services.people import site_owner
    from tests.episodes import stored

    async def empty(request):
        return HttpResponse()

    urlpatterns[:0] = [path("empty", empty), path("bare", empty)]
    house_first_episodes()
    slugs = [stored(seed=seed, rounds=24, visibility="public").slug for seed in (1, 2)]
    browser = Client()
    browser.force_login(site_owner())
    site = warm_application()
    settings.MIDDLEWARE = []
    bare = ASGIHandler()

    async def application(scope, receive, send):
        await (bare if scope["path"] == "/bare" else site)(scope, receive, send)

    serve(application, *slugs, browser.cookies.output(attrs=(), header="").strip())


async def fetch(running, path, *, count, at_once, cookie=""):
    """The server's CPU seconds for `count` requests."""
    options = {
        "connector": aiohttp.TCPConnector(limit=at_once),
        "headers": {"Accept-Encoding": "gzip, br"} | ({"Cookie": cookie} if cookie else {}),
        "timeout": aiohttp.ClientTimeout(total=120),
        "auto_decompress": False,
        "raise_for_status": True,
    }
    async with aiohttp.ClientSession(f"http://127.0.0.1:{running.port}", **options) as client:

        async def get():
            async with client.get(path) as response:
                await response.read()

        cpu = running.cpu
        await asyncio.gather(*(get() for _ in range(count)))
        return running.cpu - cpu


async def measure(running):
    slug, unseen, cookie = running.words
    empties = {"Empty view, with no middleware": "/bare", "Empty view, on this site": "/empty"}
    pages = {"Episode page": f"/e/{slug}/?round=7", "Front page": "/"}
    loads = {name: (path, "") for name, path in (empties | pages).items()}
    loads |= {f"{name}, signed in": (path, cookie) for name, path in pages.items()}
    rates = defaultdict(list)
    for _ in range(ROUNDS):
        for name, (path, who) in loads.items():
            cpu = await fetch(running, path, count=REQUESTS, at_once=AT_ONCE, cookie=who)
            rates[name].append(REQUESTS / cpu)
    for name, measured in rates.items():
        report(f"{name}: requests a CPU second", f"{median(measured):,.0f}")
    best = max(median(rates[name]) for name in empties)
    for name in pages:
        ratio = median(rates[name]) / best
        report(f"{name}, over the quicker empty view", f"{ratio:.2f}", "0.5", ratio >= 0.5)

    start = time.monotonic()
    cpu = await fetch(running, f"/e/{unseen}/", count=RUSH, at_once=RUSH)
    rush = f"{RUSH:,} open one uncached link at once"
    report(f"{rush}: the server's CPU", f"{cpu:.2f} s")
    report(f"{rush}: until the last has it", f"{time.monotonic() - start:.2f} s")


def main():
    open_files_raise(20_000)
    with server(MODULE) as running:
        asyncio.run(measure(running))


if __name__ == "__main__":
    serve_site() if sys.argv[1:2] == ["--serve"] else main()
