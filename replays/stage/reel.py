"""An episode as HTML, from one viewpoint. A reel is not safe to share between threads."""

import sys
from collections.abc import Iterable

from django.utils.safestring import SafeString

from engine.events import Json
from engine.match import Step
from engine.record import Record
from engine.replay import compact_json
from engine.table import aliases_for
from engine.text import well_formed
from replays.stage.camera import Camera
from replays.stage.drawing import draw
from replays.stage.outline import Outline
from replays.stage.panels import Panel, SpectatorStage, Tab
from replays.stage.still import Seat, Still


class Reel:
    """`lens` is the seat whose knowledge is shown, or None for a spectator."""

    def __init__(self, record: Record, lens: int | None) -> None:
        self.outline = Outline(record, lens)
        self._record = record
        self._lens = lens
        self._steps: list[Step] = []
        self._frames: list[str] = []
        self._shown: dict[str, Panel] = {}  # after the last frame
        self._found: set[int] = set()
        self._frame_camera = self._camera()
        self._roving_camera: Camera | None = None
        self.extend(Step(event, record.fallbacks.get(i)) for i, event in enumerate(record.events))

    def __len__(self) -> int:
        return len(self._steps)

    @property
    def size(self) -> int:
        """Roughly the bytes of what it has drawn."""
        return sum(map(sys.getsizeof, self._frames))

    def extend(self, steps: Iterable[Step]) -> None:
        for step in steps:
            self.outline.add(step.event)
            self._steps.append(step)

    def frames(self, after: int = -1) -> list[str]:
        """A JSON text for each later step, with what that step changes. Each is drawn once."""
        for step in self._steps[len(self._frames) :]:
            self._frames.append(well_formed(compact_json(self._frame(step))))
        return self._frames[max(after + 1, 0) :]

    def still(self, step: int) -> Still:
        """The nearest step that the viewpoint saw. No other step's panels are drawn."""
        camera = self._camera()
        step = self.outline.nearest(step) if self._steps else -1
        lines, marks = [], []
        for logged in self._steps[: step + 1]:
            if camera.follow(logged):
                lines.append(camera.line())
                marks.append(camera.mark())
            if camera.step == self.outline.last_pause(step):
                camera.take_stock()
        seats = self._seats()
        findings = [Tab("findings", "Findings")] if self._lens is None else []
        panels = camera.panels() if self._steps else {}
        return Still(
            game=self._record.game,
            rounds=self.outline.length,
            seats=seats,
            lens=None if self._lens is None else seats[self._lens],
            tabs=[Tab("transcript", "Transcript"), *camera.stage.tabs, *findings],
            step=step,
            last=len(self) - 1,
            ended=self.outline.ended,
            position=self.outline.position(step) if self._steps else 0,
            destinations=self.outline.destinations(step) if self._steps else {},
            heading=camera.heading(),
            sentence=camera.beat.sentence,
            panels={name: draw(panel) for name, panel in panels.items()},
            lines=lines,
            marks=marks,
        )

    def camera_at(self, step: int) -> Camera:
        """At the nearest step seen, until the next call. Moving on from the last call is cheap."""
        step = self.outline.nearest(step) if self._steps else -1
        if self._roving_camera is None or self._roving_camera.step > step:
            self._roving_camera = self._camera()
        for logged in self._steps[self._roving_camera.step + 1 : step + 1]:
            self._roving_camera.follow(logged)
        return self._roving_camera

    def glance(self, step: int) -> SafeString:
        """The nearest step of a spectator's reel, for a card. It needs `css/glance.css`."""
        camera = self.camera_at(step)
        assert isinstance(camera.stage, SpectatorStage)
        picture = draw(camera.stage.glance()) if self._steps else ""
        glance = (camera.heading(), camera.beat.sentence, picture, tuple(camera.scores()))
        return draw(Panel("stage/glance.html", glance))

    def _camera(self) -> Camera:
        return Camera(self._record, self._lens, self.outline)

    def _seats(self) -> list[Seat]:
        record, lens = self._record, self._lens
        aliases = aliases_for(record.config.seed, record.game.seats)
        return [
            Seat(seat, alias, policy if lens is None else "", lens in (None, seat))
            for seat, (alias, policy) in enumerate(zip(aliases, record.policy_names, strict=True))
        ]

    def _frame(self, step: Step) -> Json:
        camera = self._frame_camera
        if not camera.follow(step):
            return {"seq": camera.step}
        if camera.step == self.outline.last_pause(camera.step):
            camera.take_stock()
        panels = camera.panels()
        changed: dict[str, str] = dict.fromkeys(sorted(self._shown.keys() - panels.keys()), "")
        changed |= {name: draw(it) for name, it in panels.items() if self._shown.get(name) != it}
        keys = camera.found - self._found | ({camera.step} if camera.beat.is_key else set())
        self._shown, self._found = panels, camera.found
        extras = {"mark": camera.mark(), "keys": sorted(keys), "end": bool(camera.table.reason)}
        return {
            "seq": camera.step,
            "round": self.outline.rounds[camera.step],
            "at": self.outline.position(camera.step),
            "panels": changed,
            "line": camera.line(),
            **{key: value for key, value in extras.items() if value},
        }
