"""One step as a 1200 by 630 picture, for link previews.

A game adds `replays.stage.<name>.card.picture`, which lays out the values of its panels, and
`templates/<name>/preview.svg`, which draws that as `it` in a box of 1104 by 290.
"""

import re
from functools import cache
from importlib import import_module
from typing import NamedTuple

from django.template import Context, Engine

from engine.game import Game
from replays.stage.camera import Camera, Score
from replays.stage.card_painter import paint
from replays.stage.card_type import FONTS, Type, lacking
from replays.templatetags.assets import inline_css

WIDTH = 1104  # between the margins
TITLE, ROUND = Type("bold", 28), Type("bold", 24)
SENTENCE, POLICY = Type("serif", 38), Type("sans", 21)
BRAND_WIDTH, BADGE_WIDTH = 210, 140


class Column(NamedTuple):
    x: int
    width: int
    score: Score


def card_svg(game: Game, camera: Camera, title: str, *, is_imported: bool = False) -> str:
    """It shows nothing but what the camera's panels hold, and so keeps to its lens."""
    heading = camera.heading()
    pill = ROUND.width(heading) + 40
    has_ended = bool(camera.table.reason)
    values = (
        {name: panel.value for name, panel in camera.panels().items()} if camera.step >= 0 else {}
    )
    context = {
        "heading": heading,
        "is_imported": is_imported,
        "pill": pill,
        "title": TITLE.fitted(title, WIDTH - pill - BRAND_WIDTH - BADGE_WIDTH * is_imported),
        "sentence": SENTENCE.two_lines(camera.beat.sentence or game.tagline, WIDTH),
        "has_ended": has_ended,
        "columns": _columns(sorted(camera.scores()) if has_ended else camera.scores()),
        "picture": f"{game.name}/preview.svg",
        "it": import_module(f"replays.stage.{game.name}.card").picture(values),
    }
    template = Engine.get_default().get_template("sharing/card.svg")
    svg = template.render(Context(context, use_l10n=False))
    # resvg knows no CSS variables. Only attributes are touched: in text, a quote is escaped.
    return re.sub(r'"var\(--([\w-]+)\)"', lambda match: f'"{_palette()[match[1]]}"', svg)


def card_png(svg: str) -> bytes:
    """The machine's fonts are slow to load, so they are asked only for what ours lack."""
    without_glyphs = re.sub(r'<text class="g".*?</text>', "", svg)
    return paint(svg, FONTS, system_fonts=bool(lacking(without_glyphs)))


def _columns(scores: list[Score]) -> list[Column]:
    width = WIDTH // max(len(scores), 4)
    left = (WIDTH - width * len(scores)) // 2
    return [
        Column(
            left + place * width, width, it._replace(policy=POLICY.fitted(it.policy, width - 44))
        )
        for place, it in enumerate(scores)
    ]


@cache
def _palette() -> dict[str, str]:
    """The site's light colours."""
    return dict(re.findall(r"--([\w-]+):\s*light-dark\((#\w+)", inline_css("css/base.css")))
