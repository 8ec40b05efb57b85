"""Opens the window, and keeps its frames to time."""

import os
import time
from collections import deque

import pygame

from rirl.agents.specs.errors import RirlError
from rirl.agents.specs.tapes import FRAME_RATE
from rirl.app.ui import theme
from rirl.app.ui.speaker import quiet_libraries
from rirl.human.events import Late
from rirl.human.store.log import SessionLog

PERIOD = 1 / FRAME_RATE
LATE = 0.025
FULL_SPEED = 0.95
"""Below this share of the frame rate, the window says that it is slow."""
STALLS = 2
"""So many of the last second's longest frames are not counted: loading a ROM is not slowness."""


def start_video() -> str:
    """Return the name of SDL's video driver."""
    try:
        with quiet_libraries():
            pygame.display.init()
    except pygame.error as error:
        raise RirlError(f"cannot open a window: {error}") from error
    driver = pygame.display.get_driver()
    # With no display, SDL quietly falls back to a window that nobody can see.
    if driver in ("offscreen", "dummy") and os.environ.get("SDL_VIDEODRIVER") != driver:
        pygame.display.quit()
        raise RirlError("cannot open a window: there is no display (`rirl simulate` needs none)")
    return driver


def open_window() -> pygame.Window:
    start_video()
    pygame.font.init()
    desktop, design = pygame.display.get_desktop_sizes()[0], theme.DESIGN_SIZE
    shrink = min(1, *(0.95 * have / want for have, want in zip(desktop, design, strict=True)))
    window = pygame.Window("rirl", [round(side * shrink) for side in design], resizable=True)
    window.minimum_size = theme.SMALLEST_SIZE
    pygame.key.stop_text_input()
    return window


class Metronome:
    """Sleeps until each frame is due. Pygame's clock counts whole milliseconds: 62.5 Hz."""

    def __init__(self) -> None:
        self._due = self._began = time.perf_counter()

    def wait(self) -> float:
        """Returns how long the frame took, with this sleep."""
        now = time.perf_counter()
        # After a stall, start afresh: hurrying to catch up would speed the game under a player.
        self._due = max(self._due + PERIOD, now)
        time.sleep(self._due - now)
        began, self._began = self._began, time.perf_counter()
        return self._began - began


class FrameClock:
    """Fits a game's frames into the window's: a PAL game has five for every six."""

    def __init__(self, frame_rate: int) -> None:
        self._frame_rate, self._owed = frame_rate, 0.0

    def due(self, speed: float) -> int:
        """How many of the game's frames fall in this one of the window's."""
        frames, self._owed = divmod(self._owed + speed * self._frame_rate, FRAME_RATE)
        return int(frames)


class Speedometer:
    """Tells when the computer cannot keep the frame rate, so that play is slower than it seems."""

    def __init__(self) -> None:
        self._frames = deque([PERIOD] * FRAME_RATE, maxlen=FRAME_RATE)

    def note(self, seconds: float) -> None:
        self._frames.append(seconds)

    @property
    def warning(self) -> str:
        usual = sorted(self._frames)[:-STALLS]
        share = PERIOD * len(usual) / sum(usual)
        return f"Computer too slow: {round(share * 20) / 20:.0%} speed" * (share < FULL_SPEED)


class Lateness:
    """Notes late frames in the log of the screen that they were on, at most once a second."""

    def __init__(self) -> None:
        self._late: list[float] = []
        self._log: SessionLog | None = None
        self._due = 0.0

    def note(self, seconds: float, log: SessionLog | None) -> None:
        if log is not self._log:
            self.flush()
            self._log = log  # the frame that opened a screen is not that screen's
        elif seconds > LATE:
            self._late.append(seconds)
        if self._late and time.monotonic() > self._due:
            self.flush()
            self._log, self._due = log, time.monotonic() + 1

    def flush(self) -> None:
        if self._log and self._late:
            self._log.append_soon(Late(len(self._late), round(max(self._late), 3)))
        self._late, self._log = [], None
