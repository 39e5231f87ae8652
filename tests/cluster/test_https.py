"""A site with an https address: behind the nginx of deploy/, behind tunnels, and on localhost."""

import re
import socket
import ssl
import subprocess
import urllib.request
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest

from tests.programs import require_program
from tests.servers import Server
from tests.sites import ROOT, Site, free_port
from tests.spectators import replay_steps, steps, watch

NAME = "babel.example.org"


class Nginx(Server):
    """The example as it is, but for its ports and its paths."""

    def __init__(self, upstream_port, port):
        super().__init__(port)
        self.upstream_port, self.plain_port = upstream_port, free_port()

    def prepare(self):
        openssl = require_program("openssl", install="apt install openssl")
        request = f"req -x509 -nodes -newkey rsa:2048 -subj /CN={NAME} -days 1"
        files = f"-addext subjectAltName=DNS:{NAME} -keyout privkey.pem -out fullchain.pem"
        command = [openssl, *request.split(), *files.split()]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        self.trust = ssl.create_default_context(cafile=self.folder / "fullchain.pem")
        example = (ROOT / "deploy" / "nginx.conf").read_text()
        for written, ours in {
            "127.0.0.1:8000": f"127.0.0.1:{self.upstream_port}",
            "listen 80": f"listen 127.0.0.1:{self.plain_port}",
            "listen 443": f"listen 127.0.0.1:{self.port}",
            f"/etc/letsencrypt/live/{NAME}": str(self.folder),
            "/var/log/nginx": str(self.folder),
        }.items():
            assert written in example
            example = example.replace(written, ours)
        kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        temporary = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (self.folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {}\n"
            f"http {{ access_log off; {temporary}\n{example}}}"
        )

    def command(self):
        program = require_program("nginx", "/usr/sbin/nginx", install="apt install nginx")
        return [program, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]


@pytest.fixture(scope="module")
def public_site(tmp_path_factory):
    url = f"https://{NAME}:{free_port()}"
    with Site(tmp_path_factory.mktemp("public"), BABELSITE_URL=url) as site:
        site.public_url, site.public_host = url, urlsplit(url).netloc
        yield site.serve()


@pytest.fixture
def nginx(public_site, monkeypatch):
    """While it runs, the example's name leads to this machine."""
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest: resolve("127.0.0.1", *rest))
    with Nginx(public_site.port, urlsplit(public_site.public_url).port) as server:
        yield server


def signed_in(site, origin, trust=None):
    """Follows a sign-in link as a browser at `origin` would. Returns the cookies that it keeps."""
    cookies = urllib.request.HTTPCookieProcessor()
    direct, tls = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust)
    browser = urllib.request.build_opener(cookies, direct, tls)
    link = site.run("invite", "ada").stdout.split()[-1].replace(site.public_url, origin)
    with browser.open(link) as page:
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page.read().decode())[1]
    form = urlencode({"csrfmiddlewaretoken": token}).encode()
    with browser.open(urllib.request.Request(link, form, {"Origin": origin})) as page:
        assert "signed in as ada" in page.read().decode()
    return {cookie.name: cookie for cookie in cookies.cookiejar}


def answer(port, path, headers):
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as client:
        client.request("GET", path, headers=headers)
        return client.getresponse()


def test_the_deployment_check_is_clean(public_site):
    assert "no issues" in public_site.run("check", "--deploy", "--fail-level", "WARNING").stdout


def test_people_sign_in_through_the_proxy_and_its_log_holds_no_link(public_site, nginx):
    cookies = signed_in(public_site, public_site.public_url, nginx.trust)
    assert cookies["sessionid"].secure and cookies["csrftoken"].secure
    log = (nginx.folder / "babelsite.log").read_text()
    assert "/account/sign-in/" in log and "?" not in log


def test_a_match_is_watched_through_the_proxy(public_site, nginx):
    slug = public_site.play("babel", "--rounds", 4, "--live", "--pace", 0.05)
    url = f"wss://{public_site.public_host}/ws/e/{slug}/"
    with watch(url, ssl=nginx.trust, origin=public_site.public_url) as spectator:
        assert steps(spectator) == replay_steps(public_site, slug)


def test_the_proxy_sends_plain_http_to_https(nginx):
    moved = answer(nginx.plain_port, "/library/?q=a", {"Host": NAME})
    assert moved.getheader("Location") == f"https://{NAME}/library/?q=a"


def test_localhost_keeps_working_over_plain_http(public_site):
    assert not signed_in(public_site, f"http://localhost:{public_site.port}")["sessionid"].secure
    health = answer(public_site.port, "/healthz", {})
    assert health.status == 200 and not health.getheader("Strict-Transport-Security")


@pytest.mark.parametrize("said", [{}, {"X-Forwarded-Proto": "https, http"}])
def test_a_tunnel_is_not_redirected(public_site, said):
    page = answer(public_site.port, "/", {"Host": public_site.public_host, **said})
    assert page.status == 200 and page.getheader("Strict-Transport-Security")


@pytest.mark.parametrize("path", ["/", "/library/?game=babel"])
def test_a_proxy_that_always_says_http_is_redirected_only_once(public_site, path):
    headers = {"Host": public_site.public_host, "X-Forwarded-Proto": "http"}
    moved = answer(public_site.port, path, headers).getheader("Location")
    assert moved.startswith(public_site.public_url + path)
    assert (
        answer(public_site.port, moved.removeprefix(public_site.public_url), headers).status == 200
    )
