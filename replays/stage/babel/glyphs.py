from functools import lru_cache

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe


def marked(text: str, script: str) -> SafeString:
    """Text as HTML, with each glyph of `script` numbered by its place there."""
    return mark_safe(escape(text).translate(_tags(script)))


@lru_cache(maxsize=1024)
def _tags(script: str) -> dict[int, str]:
    return {ord(glyph): f"<i data-k={key}>{glyph}</i>" for key, glyph in enumerate(script)}
