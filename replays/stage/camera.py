"""Follows a log from one viewpoint, and says what is on the page after each step."""

from typing import NamedTuple

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from engine.events import Ending, MoveEvent, Opening, Reason
from engine.match import Step
from engine.record import Record
from engine.text import counted, listed
from replays.stage.findings import Findings
from replays.stage.notes import Notes
from replays.stage.outline import Outline
from replays.stage.panels import Beat, Panel, SeatStage, SpectatorStage, Standing, staging_of


class Score(NamedTuple):
    """A row of the results, or of a glance."""

    place: int
    seat: int
    alias: str
    policy: str
    score: str
    detail: str


class Camera:
    def __init__(self, record: Record, lens: int | None, outline: Outline) -> None:
        game, staging = record.game, staging_of(record.game)
        self.step = -1
        self.table = game.table(record.config)
        self.stage = (
            staging.spectator(game.analyst(self.table))
            if lens is None
            else staging.seat(self.table.aliases, lens)
        )
        self.beat = Beat("")
        self.found: set[int] = set()  # the findings' key moments
        self._lens = lens
        self._outline = outline
        self._policies = record.policy_names if lens is None else [""] * game.seats
        self._notes = [Notes(seat, "", "", self.stage.marked) for seat in range(game.seats)]
        self._standings: list[Standing | None] = []
        self._fallbacks: list[str | None] = [None] * game.seats  # of each seat's latest move
        self._round_panels: dict[str, Panel] = {}

    def follow(self, step: Step) -> bool:
        """Take in the next step, and say whether this viewpoint saw it."""
        self.step += 1
        beat = self._tell(step)
        if beat is None:
            return False
        self.beat = beat
        self._standings = [self.stage.standing(seat) for seat in range(self.table.seats)]
        for seat, standing in enumerate(self._standings):
            if standing:
                self._notes[seat] = self._notes[seat].rewritten(standing.notes)
        if isinstance(step.event, Ending):
            self.beat = Beat(self._last_words())
        elif isinstance(step.event, MoveEvent) and self._lens in (None, step.event.seat):
            self._fallbacks[step.event.seat] = step.fallback
        return True

    def take_stock(self) -> None:
        """Bring the panels that change once a round up to date."""
        self._round_panels = self.stage.round_panels()
        if isinstance(self.stage, SpectatorStage):
            findings = Findings(self.stage, self._outline)
            self.found = findings.steps
            self._round_panels |= findings.panels

    def panels(self) -> dict[str, Panel]:
        panels = self._round_panels | self.stage.panels()
        panels["round"] = Panel("stage/text.html", self.heading())
        panels["sentence"] = Panel("stage/text.html", self.beat.sentence)
        for seat, standing in enumerate(self._standings):
            if standing:
                panels[f"score{seat}"] = Panel(
                    "stage/score.html", (standing.score, standing.detail)
                )
                panels[f"notes{seat}"] = Panel("stage/notes.html", self._notes[seat])
                if standing.extra:
                    panels[f"extra{seat}"] = standing.extra
            if why := self._fallbacks[seat]:
                panels[f"fallback{seat}"] = Panel("stage/fallback.html", why)
        if self.table.reason:
            summary = self.stage.analyst.summary() if isinstance(self.stage, SpectatorStage) else ()
            ranking = tuple(sorted(self.scores()))
            panels["results"] = Panel("stage/results.html", (ranking, tuple(summary)))
        return panels

    def heading(self) -> str:
        if self.table.reason:
            return "The end"
        if self.table.round < 0:
            return "The start"
        word = self._outline.round_word.capitalize()
        return f"{word} {self.table.round + 1} of {self._outline.length}"

    def scores(self) -> list[Score]:
        """Of the seats whose scores this viewpoint knows, placed among themselves."""
        known = {seat: standing for seat, standing in enumerate(self._standings) if standing}
        scores = self.table.scores()
        return [
            Score(
                1 + sum(scores[other] > scores[seat] for other in known),
                seat,
                self.table.aliases[seat],
                self._policies[seat],
                standing.score,
                standing.detail,
            )
            for seat, standing in known.items()
        ]

    def line(self) -> SafeString:
        """This step's line in the transcript. There are hundreds, so no template draws it."""
        event = self.table.events[-1]
        words: str = self.beat.line or escape(self.beat.sentence)
        if isinstance(event, Opening):
            words = f"<strong>{self.heading()}</strong> {self.beat.line or ''}"
        elif isinstance(event, MoveEvent) and self._fallbacks[event.seat]:
            words += " <small class='badge warn'>bot’s move</small>"
        lens = "" if self._lens is None else f"&amp;as={self.table.aliases[self._lens]}"
        return mark_safe(f"<li><a href='?step={self.step}{lens}'>{words}</a></li>")

    def mark(self) -> SafeString:
        """What this step adds to the scrubber, if anything."""
        mark = self.beat.mark
        return mark_safe(f"<div style=--r:{self.table.round}>{mark}</div>" if mark else "")

    def _tell(self, step: Step) -> Beat | None:
        event = step.event
        if isinstance(self.stage, SeatStage):
            self.table.apply(event)
            if not self.table.witnessed(self.stage.seat):
                return None
            view = self.table.view(self.stage.seat)
            return self.beat if self.table.reason else self.stage.follow(view, event.kind)
        self.stage.analyst.follow(event, step.fallback)
        return self.beat if self.table.reason else self.stage.follow(event)

    def _last_words(self) -> str:
        played = counted(self.table.round + 1, self._outline.round_word)
        complete = self.table.reason is Reason.COMPLETE
        over = f"The match {'is over' if complete else 'was cut short'} after {played}."
        if self.table.round < 0:
            return over
        best = [score for score in self.scores() if score.place == 1]
        who = "Everyone" if len(best) == self.table.seats else listed(s.alias for s in best)
        alone = self._lens is not None or len(best) == self.table.seats
        return f"{over} {who} {'scored' if alone else 'came top with'} {best[0].score}."
