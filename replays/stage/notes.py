import re
from collections.abc import Callable
from dataclasses import dataclass, field

from django.utils.safestring import SafeString, mark_safe
from rapidfuzz.distance import Indel

# Words, and every other character alone, since models write "⚓=red,☂=blue" with no spaces.
_PIECES = re.compile(r"\w+|\s+|.", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Notes:
    """A seat's notes, against those that they replaced."""

    seat: int
    before: str
    now: str
    marked: Callable[[str, int], str] = field(compare=False)

    def rewritten(self, notes: str) -> "Notes":
        return self if notes == self.now else Notes(self.seat, self.now, notes, self.marked)

    def html(self) -> SafeString:
        """What is new is in `<ins>`, and what is gone in `<del>`. First notes are plain."""
        if not self.before:
            return mark_safe(self._tagged("", self.now))
        before, now = _PIECES.findall(self.before), _PIECES.findall(self.now)
        parts = []
        old = new = 0
        for old_start, new_start, size in Indel.opcodes(before, now).as_matching_blocks():
            kept = "".join(now[new_start : new_start + size])
            if size == 1 and not kept.isalnum():
                continue  # a lone space or comma in common would shred one change into many
            parts += [
                self._tagged("del", "".join(before[old:old_start])),
                self._tagged("ins", "".join(now[new:new_start])),
                self._tagged("", kept),
            ]
            old, new = old_start + size, new_start + size
        return mark_safe("".join(parts))

    def _tagged(self, tag: str, text: str) -> str:
        html = self.marked(text, self.seat).replace("\n", "<br>")
        return f"<{tag}>{html}</{tag}>" if tag and text else html
