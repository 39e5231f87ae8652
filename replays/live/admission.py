"""Who is at the other end of a socket, and whether they may open one."""

from collections.abc import Mapping
from importlib import import_module

from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, parse_cookie
from django.http.request import split_domain_port, validate_host

from replays.models.episodes import Visitor


def is_welcome(headers: Mapping[str, str]) -> bool:
    """Our own pages, and scripts. Another port of this host is another origin."""
    host = headers.get("host", "").lower()
    ours = (f"http://{host}", f"https://{host}", settings.PUBLIC_URL.lower())
    if not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
        return False
    return "origin" not in headers or headers["origin"].lower() in filter(None, ours)


def session_key_in(headers: Mapping[str, str]) -> str | None:
    """Without an origin, nothing says that the cookies' owner meant to send them."""
    cookies = parse_cookie(headers.get("cookie", "")) if "origin" in headers else {}
    return cookies.get(settings.SESSION_COOKIE_NAME) or None


def visitor_of(session_key: str) -> Visitor:
    request = HttpRequest()
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(session_key)
    return auth.get_user(request)
