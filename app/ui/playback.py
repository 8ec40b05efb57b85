"""Plays films in step with each other, under a timeline that can be scrubbed."""

from collections.abc import Sequence

from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.display import FrameClock
from rirl.app.ui.films import Film
from rirl.app.ui.layout import Box
from rirl.app.ui.scene import Command
from rirl.app.ui.window import Window
from rirl.human.words import minutes

SEEK_BUDGET = 90
"""Frames emulated in one window frame. A long seek takes several, and never stalls the window."""
STEP = 4
REST_FRAMES = 45
"""How long the last picture stays before a loop starts again."""


class Playback:
    def __init__(
        self, window: Window, films: Sequence[Film], first: int, *, loop: bool = True
    ) -> None:
        """`first` counts recorded inputs. Everything else here counts the films' frames."""
        self.films, self.pace = films, films[0].pace
        self.frame_rate = films[0].frame_rate
        self.frame = self.first = first * self.pace
        self.playing = True
        self.laps = 0
        """How often it has played to the end."""
        self._window, self._loop = window, loop
        self._shown: list[int | None] = [None] * len(films)
        self._clock, self._rested = FrameClock(self.frame_rate), 0.0

    @property
    def last(self) -> int:
        return max(film.length for film in self.films)

    @property
    def started(self) -> bool:
        return None not in self._shown

    @property
    def caught_up(self) -> bool:
        return all(shown == self._goal(n) for n, shown in enumerate(self._shown))

    def seek(self, frame: int) -> None:
        frame = round(frame / self.pace) * self.pace
        self.frame, self.playing = max(self.first, min(frame, self.last)), False

    def refresh(self) -> None:
        """The films have been recorded over, so their pictures are out of date."""
        self._shown = [None] * len(self.films)

    def toggle(self) -> None:
        if self.frame == self.last and not self.playing:
            self.frame = self.first
        self.playing = not self.playing

    def commands(self) -> list[Command]:
        step = max(STEP, self.pace, (self.last - self.first) // 300)
        return [
            Command(("space", "pad start"), "Pause" if self.playing else "Play", self.toggle),
            Command(
                ("left", "pad left"), "Back", lambda: self.seek(self.frame - step), False, True
            ),
            Command(
                ("right", "pad right"), "On", lambda: self.seek(self.frame + step), False, True
            ),
            Command(("home",), "To the start", lambda: self.seek(self.first), False),
            self._window.slow_motion(in_footer=self.pace == 1),
        ]

    def update(self, *, waiting: bool = False) -> None:
        """`waiting` says that the films' next frames are yet to come."""
        if self.playing and self.caught_up and not waiting:
            self._advance()
        for n, film in enumerate(self.films):
            goal = self._goal(n)
            if self._shown[n] != goal and film.show(goal, SEEK_BUDGET // len(self.films)):
                self._shown[n] = goal
                if self.playing and len(self.films) == 1 and (samples := film.audio()) is not None:
                    self._window.sound(samples, self.frame_rate)

    def draw(
        self,
        canvas: Canvas,
        box: Box,
        label: str = "",
        colour: theme.Colour = theme.AGENT,
        film: int = 0,
    ) -> Box:
        frame = self.films[film].draw(canvas, box, colour)
        widgets.corner_label(canvas, frame, label, colour, low=self.pace == 1)
        return frame

    def clock(self) -> str:
        now, total = self.frame - self.first, self.last - self.first
        if self.pace > 1:
            return f"step {now // self.pace} of {total // self.pace}"
        rate = self.frame_rate
        if total < 60 * rate:
            return f"{now / rate:.1f} s of {total / rate:.1f} s"
        return f"{minutes(now, rate)} of {minutes(total, rate)}"

    def _goal(self, n: int) -> int:
        return min(self.frame, self.films[n].length)

    def _advance(self) -> None:
        if self.frame < self.last:
            self.frame = min(self.frame + self._clock.due(self._window.speed), self.last)
            self.laps, self._rested = self.laps + (self.frame == self.last), 0
        elif not self._loop:
            self.playing = False
        elif self._rested < REST_FRAMES:
            self._rested += self._window.speed
        else:
            self.frame = self.first
