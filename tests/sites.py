"""A site of a test's own, driven as its users drive it: by commands and over loopback."""

import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

ROOT = Path(__file__).parent.parent
REPLAYS = ROOT / "tests" / "data" / "replays"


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


class Site:
    def __init__(self, home, **settings):
        self.home = Path(home)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.server = None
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
        self.home.mkdir(parents=True, exist_ok=True)
        command = self.command(
            "serve", "--port", self.port, *args, *([] if house else ["--no-house"])
        )
        with (self.home / f"serve-{self.port}.log").open("a") as log:
            self.server = subprocess.Popen(command, env=self.env, stdout=log, stderr=log)
        wait_until(self._is_up)
        return self

    def stop(self, *, kill=False):
        if self.server:
            self.server.kill() if kill else self.server.terminate()
            self.server.wait(30)
            self.server = None

    @property
    def log(self):
        return (self.home / f"serve-{self.port}.log").read_text()

    def get(self, path):
        with urllib.request.urlopen(self.url + path, timeout=30) as response:
            return response.read().decode()

    def socket_url(self, slug, query=""):
        return f"ws://127.0.0.1:{self.port}/ws/e/{slug}/?{query}"

    def _is_up(self):
        assert self.server.poll() is None, self.log
        try:
            return self.get("/healthz")
        except OSError:
            return False
