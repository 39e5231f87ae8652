"""The site's own address, for links that leave the site."""

from functools import cache
from ipaddress import ip_address
from urllib.parse import urlencode, urlsplit

from django.conf import settings

DEFAULT_PORT = 8000


def site_url() -> str:
    """BABELSITE_URL, or else the address that `serve` last listened on. It has no final slash."""
    return settings.PUBLIC_URL or _last_address()


def site_is_local() -> bool:
    """Whether the site's links work on this machine only."""
    host = urlsplit(site_url()).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def link(path: str, **query: str | int | None) -> str:
    given = urlencode({name: value for name, value in query.items() if value is not None})
    return f"{site_url()}{path}?{given}" if given else f"{site_url()}{path}"


def address_remember(url: str) -> None:
    (settings.HOME / "address").write_text(url)
    _last_address.cache_clear()


@cache
def _last_address() -> str:
    path = settings.HOME / "address"
    return str(path.read_text()) if path.exists() else f"http://127.0.0.1:{DEFAULT_PORT}"
