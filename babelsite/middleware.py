from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware


class PrivateAndCompressed(GZipMiddleware):
    """Keeps every answer out of shared caches, since any episode may be made private later."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        response.headers.setdefault("Cache-Control", "private, no-cache")
        # Django would gzip each piece of an async stream apart, and browsers stop after the first.
        if response.streaming or not _is_text(response):
            return response
        return super().process_response(request, response)


def _is_text(response: HttpResponseBase) -> bool:
    return response.get("Content-Type", "").startswith(("text/", "application/json", "image/svg"))
