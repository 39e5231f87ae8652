"""Tags for templates that have a `still` in their context."""

from django import template
from django.template import Context
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from replays.stage.still import Still
from replays.templatetags.assets import inline_css

register = template.Library()


@register.simple_tag(takes_context=True)
def slot(context: Context, *name_parts: str | int, css: str = "") -> SafeString:
    """The `<div>` that holds a panel at every step: `{% slot "notes" 2 css="notes" %}`."""
    name = "".join(map(str, name_parts))
    html = context["still"].panels.get(name, "")
    return format_html('<div class="{}" data-panel="{}">{}</div>', css, name, html)


@register.simple_tag(takes_context=True)
def slots(context: Context, group: str, css: str = "") -> SafeString:
    """A `<div>` for every panel named `<group>/<key>`. The player adds others as they appear."""
    members = sorted(it for it in context["still"].panels.items() if it[0].startswith(f"{group}/"))
    html = format_html_join("", '<div data-panel="{}">{}</div>', members)
    return format_html('<div class="{}" data-group="{}">{}</div>', css, group, html)


@register.simple_tag
def stage_css(still: Still) -> SafeString:
    return inline_css(*still.styles)
