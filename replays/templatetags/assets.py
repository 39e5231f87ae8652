"""Puts static files in the page itself, which saves a round trip before the first paint."""

from functools import cache
from pathlib import Path

from django import template
from django.contrib.staticfiles import finders
from django.utils.safestring import SafeString, mark_safe
from rcssmin import cssmin  # type: ignore[import-untyped]

register = template.Library()


@register.simple_tag
@cache
def inline_css(*paths: str) -> SafeString:
    """One `<style>` element with these static files in it. They must hold no relative URL."""
    return mark_safe(f"<style>{''.join(cssmin(_read_static(path)) for path in paths)}</style>")


def _read_static(path: str) -> str:
    found = finders.find(path)
    if not found:
        raise FileNotFoundError(f"there is no static file {path}")
    return Path(found).read_text(encoding="utf-8")
