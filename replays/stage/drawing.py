import re

from django.template import Context, Engine
from django.utils.safestring import SafeString, mark_safe

from engine.text import well_formed
from replays.stage.panels import Panel

_BREAK_BETWEEN_TAGS = re.compile(r">\n\s*<")
_BREAK = re.compile(r"\n\s*")


def draw(panel: Panel) -> SafeString:
    """A panel's HTML. A line break between two tags is dropped, and any other becomes a space."""
    template = Engine.get_default().get_template(panel.template)
    html = template.render(Context({"it": panel.value}, use_l10n=False)).strip()
    return mark_safe(well_formed(_BREAK.sub(" ", _BREAK_BETWEEN_TAGS.sub("><", html))))
