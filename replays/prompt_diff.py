"""What changed between two prompts, word by word, for a person to read."""

import re
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from rapidfuzz.distance import Levenshtein, Opcode

CONTEXT_WORDS = 12


@dataclass(frozen=True)
class Piece:
    kind: Literal["same", "removed", "added", "skipped"]
    text: str = ""


def prompt_diff(old: str, new: str) -> list[Piece]:
    """Empty if they are the same. Long stretches that did not change are skipped."""
    if old == new:
        return []
    # A word keeps its spaces, but a line's end stands alone, so adding a line marks no old word.
    before, after = (re.findall(r"\n|[^\n]\S*[^\S\n]*", f"{text}\n") for text in (old, new))
    steps = list(Levenshtein.opcodes(before, after))
    pieces = []
    for kept, group in groupby(steps, lambda step: _is_kept(step, before)):
        run = list(group)
        was = before[run[0].src_start : run[-1].src_end]
        now = after[run[0].dest_start : run[-1].dest_end]
        if kept:
            pieces += _context(was)
        else:
            pieces += [Piece("removed", "".join(was)), Piece("added", "".join(now))]
    return [piece for piece in pieces if piece.text or piece.kind == "skipped"]


def _is_kept(step: Opcode, before: list[str]) -> bool:
    """One word that survives amid changes reads better as part of them."""
    at_an_end = step.src_start == 0 or step.src_end == len(before)
    return step.tag == "equal" and (at_an_end or step.src_end - step.src_start > 1)


def _context(words: list[str]) -> list[Piece]:
    if len(words) <= 3 * CONTEXT_WORDS:
        return [Piece("same", "".join(words))]
    head, tail = "".join(words[:CONTEXT_WORDS]), "".join(words[-CONTEXT_WORDS:])
    return [Piece("same", head), Piece("skipped"), Piece("same", tail)]
