"""Real PostgreSQL and Redis servers of the tests' own, on free loopback ports.

`python -m tests.servers COMMAND…` runs a command with TEST_DATABASE_URL and TEST_REDIS_URL set.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.programs import require_program
from tests.sites import free_port, wait_until


def postgresql_program(name):
    """Debian keeps the server's programs off the PATH."""
    folders = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), os.environ["PATH"]]
    path = os.pathsep.join(map(str, folders))
    return require_program(name, install="apt install postgresql", path=path)


class Server:
    user = None
    stop_signal = signal.SIGTERM

    def __init__(self, port=None):
        self.port = port or free_port()
        self.process = None

    def __enter__(self):
        # Not under pytest's folder, which only its own user may enter.
        self.folder = Path(tempfile.mkdtemp(prefix="babelsite-server-"))
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        log = self.folder / "log"
        with log.open("a") as out:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, user=self.user, stdout=out, stderr=out
            )
        wait_until(lambda: self.process.poll() is not None or self.is_up())
        assert self.process.poll() is None, log.read_text()

    def stop(self, how=None):
        if self.process:
            self.process.send_signal(signal.SIGCONT)
            self.process.send_signal(how or self.stop_signal)
            self.process.wait(60)
            self.process = None

    def is_up(self):
        with closing(socket.socket()) as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Redis(Server):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        program = require_program("redis-server", install="apt install redis-server")
        return [program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]


class PostgreSQL(Server):
    """Its sites connect as an ordinary role, as they would to a hosted database."""

    stop_signal = signal.SIGINT  # a fast shutdown; SIGQUIT is a crash

    @property
    def url(self):
        return f"postgres://babelsite@127.0.0.1:{self.port}/postgres"

    def prepare(self):
        initdb = postgresql_program("initdb")
        if os.geteuid() == 0:  # it refuses to run as root
            self.user = "postgres"
            shutil.chown(self.folder, self.user)
        options = ["--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync", "-U", "postgres"]
        single = [postgresql_program("postgres"), "--single", "-F", "-D", "data", "postgres"]
        for command in [initdb, *options, "data"], single:
            subprocess.run(
                command,
                input=b"CREATE ROLE babelsite LOGIN CREATEDB",
                cwd=self.folder,
                user=self.user,
                check=True,
                capture_output=True,
            )

    def command(self):
        where = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [postgresql_program("postgres"), "-D", "data", "-F", *where]

    def is_up(self):
        command = [postgresql_program("pg_isready"), "--quiet", "-d", self.url]
        return subprocess.run(command, check=False).returncode == 0


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with PostgreSQL() as postgresql, Redis() as redis:
        urls = {"TEST_DATABASE_URL": postgresql.url, "TEST_REDIS_URL": redis.url}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | urls))
