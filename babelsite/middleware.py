from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.http.request import split_domain_port
from django.middleware.gzip import GZipMiddleware
from django.utils.deprecation import MiddlewareMixin

from babelsite.environment import LOCAL_NAMES

REDIRECTED = "https"


class BehindProxy(MiddlewareMixin):
    """Works out whether a request came over TLS, which ends at a proxy or a tunnel.

    Tunnels may not say, and a proxy behind another may say wrongly. So the public address counts
    as https unless the proxy says "http", and the redirect that follows is marked as done.
    """

    def __init__(self, get_response: Callable[[HttpRequest], Any]) -> None:
        if not settings.SECURE_PROXY_SSL_HEADER:
            raise MiddlewareNotUsed
        super().__init__(get_response)

    def process_request(self, request: HttpRequest) -> HttpResponseBase | None:
        said = request.headers.get("X-Forwarded-Proto", "").partition(",")[0].strip()
        public = _is_public(request.get_host())
        if public and said == "http" and request.method == "GET" and REDIRECTED not in request.GET:
            path = request.get_full_path()
            joint = "&" if "?" in path else "?"
            return HttpResponseRedirect(f"{settings.PUBLIC_URL}{path}{joint}{REDIRECTED}")
        if public or request.headers.get("Origin") == settings.PUBLIC_URL:
            request.META["HTTP_X_FORWARDED_PROTO"] = "https"
        return None

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if not request.is_secure():  # as on http://localhost, where a secure cookie may be dropped
            for cookie in response.cookies.values():
                cookie["secure"] = ""
        return response


def _is_public(host: str) -> bool:
    public = urlsplit(settings.PUBLIC_URL).netloc
    name = split_domain_port(host)[0]
    return host == public or (name == split_domain_port(public)[0] and name not in LOCAL_NAMES)


class PrivateAndCompressed(GZipMiddleware):
    """Keeps every answer out of shared caches, since any episode may be made private later."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        response.headers.setdefault("Cache-Control", "private, no-cache")
        if response.streaming:
            close_old_connections()  # a slow download must not hold one of the pool's
        # Django would gzip each piece of an async stream apart, and browsers stop after the first.
        if response.streaming or not _is_text(response):
            return response
        return super().process_response(request, response)


def _is_text(response: HttpResponseBase) -> bool:
    return response.get("Content-Type", "").startswith(("text/", "application/json", "image/svg"))
