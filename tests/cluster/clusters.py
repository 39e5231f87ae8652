"""Several machines of one site, each a process with a data folder of its own."""

import json
import shutil
import urllib.request
from contextlib import ExitStack

from tests.sites import Site, wait_until

SECRET_KEY = "a key that every machine of the tests' clusters is given, and nothing else is"
PEOPLE = """
from replays.services.people import person_invite, token_create
for number in range({count}):
    print(token_create(owner=person_invite(name=f"person{{number}}", staff=False), name="tests"))
"""


class Cluster(ExitStack):
    def __init__(self, folder, postgresql, redis, database_url, *, static_from=None):
        super().__init__()
        self.folder, self.postgresql, self.redis = folder, postgresql, redis
        self.settings = {
            "DATABASE_URL": database_url,
            "REDIS_URL": redis.url,
            "SECRET_KEY": SECRET_KEY,
        }
        self.machines = []
        self.sql = Site(folder, **self.settings).sql
        self._static_from = static_from

    def machine(self, **settings):
        site = Site(self.folder / f"machine-{len(self.machines)}", **self.settings | settings)
        if self._static_from:  # compressing them again takes seconds
            shutil.copytree(self._static_from / "static", site.home / "static")
        self.machines.append(self.enter_context(site))
        return site

    def web(self, **settings):
        return self.machine(**settings).serve("--no-runner")

    def worker(self, **settings):
        return self.put_to_work(self.machine(**settings))

    def put_to_work(self, machine):
        newest = "SELECT coalesce(max(id), 0) FROM procrastinate_workers"
        before = self.sql(newest)
        machine.work()
        wait_until(lambda: self.sql(newest) > before)
        [(machine.worker_id,)] = self.sql(newest)
        return machine

    def connections(self):
        return self.sql(
            "SELECT count(*) - 1 FROM pg_stat_activity "
            "WHERE datname = current_database() AND usename = current_user"
        )[0][0]

    def jobs_of(self, worker):
        return self.sql(f"SELECT id FROM procrastinate_jobs WHERE worker_id = {worker.worker_id}")


def tokens(site, count=1):
    return site.run("shell", "-v0", "-c", PEOPLE.format(count=count)).stdout.split()


def start_match(site, token, game="babel", **match):
    """Through the API. Returns its id."""
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    body = json.dumps({"game": game, **match}).encode()
    request = urllib.request.Request(f"{site.url}/api/episodes", body, headers)
    with urllib.request.urlopen(request, timeout=30) as response:
        return json.load(response)["id"]


def field_of(site, slug, name):
    return site.sql(f"SELECT {name} FROM replays_episode WHERE slug = '{slug}'")[0][0]


def live_steps(site):
    """How far each unfinished episode has come."""
    unfinished = "status IN ('queued', 'running')"
    return dict(site.sql(f"SELECT slug, steps FROM replays_episode WHERE {unfinished}"))


def wait_until_all_end(site, seconds=120):
    wait_until(lambda: not live_steps(site), seconds)
