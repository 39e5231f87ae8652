"""An episode as one page that needs no network."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe


def offline_page(context: dict[str, Any], steps: str) -> str:
    """`context` is a player's, and `steps` the JSON of its frames."""
    # Inside a script element, only "</" can end it, and only "<!" can hide its end.
    inert = steps.replace("</", r"<\/").replace("<!", r"\u003c!")
    unplugged = {"steps_url": "", "socket_url": "", "following": False, "steps": mark_safe(inert)}
    return render_to_string("sharing/offline.html", context | unplugged | _inlined())


@cache
def _inlined() -> dict[str, str]:
    static = settings.ASSETS / "static"
    script = (static / "js/player.js").read_text(encoding="utf-8")
    font = b64encode((static / "fonts/glyphs.woff2").read_bytes()).decode()
    return {
        "script": mark_safe(script),
        "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
        "font_url": f"data:font/woff2;base64,{font}",
    }
