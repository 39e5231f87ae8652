"""The Findings tab, and the findings' pins on the scrubber."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.utils.safestring import SafeString, mark_safe

from replays.stage.outline import Outline
from replays.stage.panels import Panel, SpectatorStage

LINKS_SHOWN = 10
KEY_STEPS = 3  # of each finding; a habit repeated every round would drown the other key moments


class FindingCard(NamedTuple):
    label: str
    seat: int
    text: SafeString
    round_word: str
    links: tuple[tuple[int, int], ...]  # a round from 1, and the step
    more: int


class Findings:
    """Each finding is a panel of its own, so that a repeat sends one card and not the list."""

    def __init__(self, stage: SpectatorStage[Any], outline: Outline) -> None:
        analyst = stage.analyst
        self.steps: set[int] = set()
        self.panels: dict[str, Panel] = {}
        kinds = {kind.code: (rank, kind.label) for rank, kind in enumerate(analyst.finding_kinds)}
        twins: Counter[str] = Counter()
        for finding in analyst.findings():
            rank, label = kinds[finding.code]
            name = f"findings/{rank:02}-{finding.steps[0]:03}"
            twins[name] += 1
            links = _first_in_each_round(finding.steps, outline)
            shown, more = links[:LINKS_SHOWN], len(links[LINKS_SHOWN:])
            text = mark_safe(stage.marked(finding.text, finding.seat))
            card = FindingCard(label, finding.seat, text, outline.round_word, shown, more)
            self.panels[f"{name}-{twins[name]}"] = Panel("stage/finding.html", card)
            self.steps.update(finding.steps[:KEY_STEPS])
        if not self.steps:
            self.panels["findings/none"] = Panel("stage/no_findings.html", None)
        else:
            rounds = sorted({outline.rounds[step] for step in self.steps})
            self.panels["pins"] = Panel("stage/pins.html", (outline.length, tuple(rounds)))


def _first_in_each_round(steps: Sequence[int], outline: Outline) -> tuple[tuple[int, int], ...]:
    return tuple(sorted({outline.rounds[step]: step for step in reversed(steps)}.items()))
