"""Things that can be played back: an Atari tape, or a walk on a grid."""

from collections.abc import Callable
from typing import Protocol

import pygame

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.games import frame_rate
from rirl.agents.specs.arrays import Bytes
from rirl.agents.specs.tapes import FRAME_RATE
from rirl.agents.specs.worlds import Vector
from rirl.agents.worlds.terrain import Terrain
from rirl.app.ui import garden, widgets
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.layout import Box
from rirl.app.ui.theme import Colour


class Film(Protocol):
    pace: int
    """Frames for each recorded input."""
    frame_rate: int

    @property
    def length(self) -> int:
        """In frames."""

    def show(self, frame: int, budget: int) -> bool:
        """Work towards `frame`, emulating at most `budget` frames. Returns whether it got there."""

    def audio(self) -> Bytes | None: ...

    def draw(self, canvas: Canvas, box: Box, colour: Colour) -> Box:
        """Returns the part of `box` that the picture fills."""


def surface_of(deck: Deck) -> pygame.Surface:
    picture = deck.picture()
    return pygame.image.frombuffer(picture.data, picture.shape[1::-1], "RGB").convert(32)


class TapeFilm:
    pace = 1

    def __init__(self, deck: Deck) -> None:
        self.deck, self.frame_rate = deck, frame_rate(deck.emulator.cartridge.game)
        self.picture: pygame.Surface | None = None

    @property
    def length(self) -> int:
        return self.deck.length

    def show(self, frame: int, budget: int) -> bool:
        self.deck.seek(frame, budget)
        if self.deck.position == frame:
            self.picture = surface_of(self.deck)
        return self.deck.position == frame

    def audio(self) -> Bytes | None:
        return self.deck.emulator.audio()

    def draw(self, canvas: Canvas, box: Box, colour: Colour) -> Box:
        return widgets.screen(canvas, box, self.picture)


class WalkFilm:
    pace, frame_rate = 10, FRAME_RATE

    def __init__(
        self,
        terrain: Terrain,
        inputs: bytes,
        heat: Callable[[], Vector | None] = lambda: None,
        rival: bytes = b"",
    ) -> None:
        """`rival` is the agent's walk, to be drawn beside this one."""
        self._terrain, self._tiles, self._heat = terrain, terrain.visited(inputs), heat
        self._rival = terrain.visited(rival)
        self._frame = 0

    @property
    def length(self) -> int:
        return self.pace * (len(self._tiles) - 1)

    def show(self, frame: int, budget: int) -> bool:
        self._frame = frame
        return True

    def audio(self) -> Bytes | None:
        return None

    def draw(self, canvas: Canvas, box: Box, colour: Colour) -> Box:
        frame = garden.draw_map(canvas, box, self._terrain, self._heat())
        garden.draw_rival(canvas, frame, self._terrain, self._rival)
        garden.draw_walk(canvas, frame, self._terrain, self._tiles, self._frame / self.pace, colour)
        return garden.labelled_part(frame)
