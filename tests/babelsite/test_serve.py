import os
import pty
import re
import resource
import socket
import subprocess
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace

import psutil
import pytest

from babelsite.network import lan_addresses
from tests.sites import Site
from tests.spectators import PATIENCE


@contextmanager
def serving(site, *args, stdout=subprocess.PIPE, **options):
    command = site.command("serve", "--no-house", "--port", 0, *args)
    with subprocess.Popen(command, env=site.env, stdout=stdout, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def status_for(host, port):
    with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as client:
        client.request("GET", "/healthz", headers={"Host": f"{host}:{port}"})
        return client.getresponse().status


def refusal(site, *args):
    done = site.run("serve", "--no-house", *args, check=False)
    assert done.returncode and not done.stdout
    [line] = done.stderr.splitlines()
    return line


def test_it_prints_the_real_port_and_links_use_it_and_no_log_holds_a_way_in(site):
    with serving(site) as process:
        line = process.stdout.readline()
        url, port = re.fullmatch(r"Babelsite is at (http://127\.0\.0\.1:(\d+)/)\n", line).groups()
        assert status_for("localhost", port) == 200
        assert status_for("elsewhere.example", port) == 400
        assert site.run("play", "babel", "--live").stdout.startswith(f"{url}e/")
        listening = psutil.Process(process.pid).net_connections()
        assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
        process.terminate()
        assert process.stdout.read() == ""
        assert process.wait() == 0


def test_in_a_terminal_it_prints_a_sign_in_link_that_works(site):
    screen, terminal = pty.openpty()
    with serving(site, stdout=terminal), os.fdopen(screen) as lines:
        os.close(terminal)
        site.url = lines.readline().split()[-1].rstrip("/")
        link = lines.readline().split()[-1]
        assert "owner" in site.get(link.removeprefix(site.url))


def test_it_raises_the_limit_on_open_files(site):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]

    def lower():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, hard))

    with serving(site, preexec_fn=lower) as process:
        process.stdout.readline()
        assert resource.prlimit(process.pid, resource.RLIMIT_NOFILE)[0] == min(20_000, hard)


def test_share_prints_the_local_networks_address_with_a_qr_code(site):
    if not (addresses := lan_addresses()):
        assert "needs an address on a local network" in refusal(site, "--share")
        return
    with serving(site, "--share") as process:
        url = process.stdout.readline().split()[-1]
        port = int(re.fullmatch(rf"http://{addresses[0]}:(\d+)/", url)[1])
        assert status_for(addresses[0], port) == status_for("localhost", port) == 200
        assert status_for("elsewhere.example", port) == 400
        assert site.run("play", "babel", "--live").stdout.startswith(f"{url}e/")
        process.terminate()
        assert process.stdout.read().count("█") > 100


def test_a_real_network_is_preferred_to_a_containers_bridge(monkeypatch):
    machine = {
        "lo": "127.0.0.1",
        "docker0": "172.17.0.1",
        "eth0": "10.0.0.2",
        "eth1": "169.254.3.4",
        "wlan0": "192.168.1.20",
    }
    entries = {
        name: [SimpleNamespace(family=socket.AF_INET, address=ip)] for name, ip in machine.items()
    }
    states = {name: SimpleNamespace(isup=name != "eth0") for name in machine}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    assert lan_addresses() == ["192.168.1.20", "172.17.0.1"]


def test_a_second_server_on_one_data_folder_says_where_the_first_is(tmp_path):
    with Site(tmp_path) as site:
        assert refusal(site.serve(), "--port", 0).endswith(f"being served, at {site.url}/")


def test_a_busy_port_is_one_line(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"127.0.0.1:{port} (Address already in use)" in refusal(site, "--port", port)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--no-runner"], "needs PostgreSQL and Redis"),
        (["--port", "70000"], "--port: must be a number from 0 to 65535"),
        (["--host", "localhost:8000"], "--host: must be a host name or an IP address"),
        (["--share", "--host", "127.0.0.1"], "needs an address on a local network"),
    ],
)
def test_what_cannot_work_is_refused_in_one_line(tmp_path, args, cause):
    assert cause in refusal(Site(tmp_path), *args)
