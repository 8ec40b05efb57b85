"""Plays tapes in step with each other, under a timeline that can be scrubbed."""

from collections.abc import Sequence

import pygame

from rirl.agents.atari.deck import Deck
from rirl.agents.specs.tapes import FRAME_RATE
from rirl.app.ui.scene import Command
from rirl.app.ui.window import Window

SEEK_BUDGET = 90
"""Frames emulated in one window frame. A long seek takes several, and never stalls the window."""
STEP = 4
REST_FRAMES = 45
"""How long the last picture stays before a loop starts again."""


def surface_of(deck: Deck) -> pygame.Surface:
    picture = deck.picture()
    return pygame.image.frombuffer(picture.data, picture.shape[1::-1], "RGB").convert(32)


def minutes(frames: int) -> str:
    return "{}:{:02}".format(*divmod(frames // FRAME_RATE, 60))


class Playback:
    def __init__(
        self, window: Window, decks: Sequence[Deck], first: int, *, loop: bool = True
    ) -> None:
        self.decks, self.first = decks, first
        self.frame, self.playing = first, True
        self.laps = 0
        """How often it has played to the end."""
        self.pictures: list[pygame.Surface | None] = [None] * len(decks)
        self._window, self._loop = window, loop
        self._shown: list[int | None] = [None] * len(decks)
        self._owed, self._rested = 0.0, 0

    @property
    def last(self) -> int:
        return max(deck.length for deck in self.decks)

    @property
    def caught_up(self) -> bool:
        return all(shown == self._goal(n) for n, shown in enumerate(self._shown))

    def seek(self, frame: int) -> None:
        self.frame, self.playing = max(self.first, min(frame, self.last)), False

    def refresh(self) -> None:
        """The tapes have been recorded over, so the pictures are out of date."""
        self._shown, self.pictures = [None] * len(self.decks), [None] * len(self.decks)

    def toggle(self) -> None:
        if self.frame == self.last and not self.playing:
            self.frame = self.first
        self.playing = not self.playing

    def commands(self) -> list[Command]:
        step = max(STEP, (self.last - self.first) // 300)
        return [
            Command(("space", "pad start"), "Pause" if self.playing else "Play", self.toggle),
            Command(
                ("left", "pad left"), "Back", lambda: self.seek(self.frame - step), False, True
            ),
            Command(
                ("right", "pad right"), "On", lambda: self.seek(self.frame + step), False, True
            ),
            Command(("home",), "To the start", lambda: self.seek(self.first), False),
            self._window.slow_motion(),
        ]

    def update(self) -> None:
        if self.playing and self.caught_up:
            self._advance()
        for n, deck in enumerate(self.decks):
            if self._shown[n] != self._goal(n):
                deck.seek(self._goal(n), SEEK_BUDGET // len(self.decks))
                if deck.position == self._goal(n):
                    self._shown[n], self.pictures[n] = deck.position, surface_of(deck)
                    if self.playing and len(self.decks) == 1:
                        self._window.sound(deck.emulator.audio())

    def clock(self) -> str:
        now, total = ((frame - self.first) / FRAME_RATE for frame in (self.frame, self.last))
        if total < 60:
            return f"{now:.1f} s of {total:.1f} s"
        return f"{minutes(self.frame - self.first)} of {minutes(self.last - self.first)}"

    def _goal(self, n: int) -> int:
        return min(self.frame, self.decks[n].length)

    def _advance(self) -> None:
        if self.frame < self.last:
            frames, self._owed = divmod(self._owed + self._window.speed, 1)
            self.frame = min(self.frame + int(frames), self.last)
            self.laps, self._rested = self.laps + (self.frame == self.last), 0
        elif not self._loop:
            self.playing = False
        elif self._rested < REST_FRAMES:
            self._rested += 1
        else:
            self.frame = self.first
