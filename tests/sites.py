"""A site of a test's own, driven as its users drive it: by commands and over loopback."""

import os
import re
import secrets
import signal
import socket
import sqlite3
import subprocess
import sys
import time
import urllib.request
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg

ROOT = Path(__file__).parent.parent
REPLAYS = ROOT / "tests" / "data" / "replays"
SERVER_URL = os.environ.get("TEST_DATABASE_URL")
WORKING = "The worker is running"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)
    return value


def slug_in(text):
    return re.findall(r"/e/(\w+)/", text)[-1]


@contextmanager
def new_database(server_url, *, like=None):
    """The address of a new database on the same server: empty, or a copy of the one at `like`."""
    name = f"site_{secrets.token_hex(6)}"
    template = like.rpartition("/")[2] if like else "template0"

    def run(statement):
        with psycopg.connect(server_url, autocommit=True) as server:
            server.execute(statement)

    run(f"CREATE DATABASE {name} TEMPLATE {template}")
    try:
        yield f"{server_url.rpartition('/')[0]}/{name}"
    finally:
        run(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def site_settings(*, like=None):
    """For a `Site` on the database that this run is on."""
    if not SERVER_URL:
        yield {}
        return
    with new_database(SERVER_URL, like=like and like.env["DATABASE_URL"]) as url:
        yield {"DATABASE_URL": url, "REDIS_URL": os.environ.get("TEST_REDIS_URL", "")}


class Site:
    def __init__(self, home, **settings):
        self.home = Path(home)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.server = None
        self._log_file = self.home / f"serve-{self.port}.log"
        ours = ("BABELSITE_", "ANTHROPIC_", "DATABASE_URL", "REDIS_URL", "DJANGO_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env |= {"BABELSITE_HOME": str(home), "ANTHROPIC_BASE_URL": "http://127.0.0.1:9"}
        self.env |= settings

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def command(self, *args):
        return [sys.executable, str(ROOT / "manage.py"), *map(str, args)]

    def run(self, *args, check=True, **options):
        done = subprocess.run(
            self.command(*args),
            env=self.env,
            capture_output=True,
            text=True,
            timeout=300,
            **options,
        )
        assert not (check and done.returncode), done.stderr
        return done

    def play(self, *args):
        """Runs `play`, and returns the episode's id."""
        return slug_in(self.run("play", *args).stdout)

    def serve(self, *args, house=False):
        self._start("serve", "--port", self.port, *args, *([] if house else ["--no-house"]))
        wait_until(self._is_up)
        return self

    def work(self):
        """Runs a `worker` in place of the server."""
        started = self.log.count(WORKING)
        self._start("worker")
        wait_until(lambda: self.server.poll() is not None or self.log.count(WORKING) > started)
        assert self.server.poll() is None, self.log
        return self

    def stop(self, *, kill=False):
        if self.server:
            self.server.send_signal(signal.SIGCONT)
            self.server.kill() if kill else self.server.terminate()
            self.server.wait(30)
            self.server = None

    @property
    def log(self):
        return self._log_file.read_text() if self._log_file.exists() else ""

    def sql(self, statement):
        """Its rows, straight from whichever database the site is on."""
        if url := self.env.get("DATABASE_URL"):
            database = psycopg.connect(url, autocommit=True)
        else:
            database = sqlite3.connect(self.home / "babelsite.sqlite3", 60, isolation_level=None)
        with closing(database):
            cursor = database.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def get(self, path, **headers):
        request = urllib.request.Request(self.url + path, headers=headers)
        with urllib.request.urlopen(request, timeout=30) as response:
            return response.read().decode()

    def socket_url(self, slug, query=""):
        return f"ws://127.0.0.1:{self.port}/ws/e/{slug}/?{query}"

    def _start(self, *args):
        self.home.mkdir(parents=True, exist_ok=True)
        with self._log_file.open("a") as log:
            self.server = subprocess.Popen(
                self.command(*args), env=self.env, stdout=log, stderr=log
            )

    def _is_up(self):
        assert self.server.poll() is None, self.log
        try:
            return self.get("/healthz")
        except OSError:
            return False
