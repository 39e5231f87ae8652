"""A benchmark's server, in a process of its own so that its CPU time and memory can be read."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager

import psutil

from tests.sites import ROOT, Site


class Running:
    def __init__(self, process):
        self.process = process
        port, *self.words = process.stdout.readline().split()
        self.port = int(port)
        self._usage = psutil.Process(process.pid)

    @property
    def cpu(self):
        return sum(self._usage.cpu_times()[:2])

    @property
    def memory(self):
        return self._usage.memory_info().rss


@contextmanager
def server(module, *args):
    """Runs `python -m MODULE --serve ARGS`, which prints its port and any words for the caller."""
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", module, "--serve", *args]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        with subprocess.Popen(command, env=Site(home).env, cwd=ROOT, **pipes) as process:
            try:
                yield Running(process)
            finally:
                process.kill()


@contextmanager
def redis_server(port):
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            yield f"redis://127.0.0.1:{port}"
        finally:
            process.kill()


def django_start():
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "babelsite.settings"
    django.setup()
    from replays.db import database_prepare

    database_prepare()


def serve(application, *words, **options):
    from babelsite.server import Server

    def say(port):
        print(port, *words, flush=True)

    Server(application, host="127.0.0.1", port=0, on_listening=say, **options).run()


def report(what, figure, target="", met=None):
    verdict = {True: "met", False: "MISSED", None: ""}[met]
    print(f"{what:<66}{figure:>12}   {target:<16}{verdict}".rstrip(), flush=True)
