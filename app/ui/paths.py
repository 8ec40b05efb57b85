"""The path of a game's player through a plan, drawn over the picture."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import dist

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.rules import Locator
from rirl.agents.specs.plans import Mark
from rirl.app.ui import theme
from rirl.app.ui.canvas import CENTRE, Canvas
from rirl.app.ui.films import TapeFilm
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.theme import Colour
from rirl.app.ui.timeline import draw_mark

STRIDE = 4
"""Frames from one point of a path to the next."""
JUMP = 20
"""In the game's pixels. A longer stride is a new life or a tunnel, and leaves a gap."""
SPREAD = 56
"""How far to the right the path of a player who keeps to one column is spread out."""
ROOMY = 280
"""In a narrower picture the commonest kind of event would hide the path, and is left off."""


@dataclass
class PlayerPath:
    """Traced a little at a time by the first film that shows it."""

    locator: Locator
    first: int
    last: int
    marks: Sequence[Mark] = ()
    points: list[Point] = field(default_factory=list)
    """In the game's pixels."""

    @property
    def complete(self) -> bool:
        return self.first + STRIDE * (len(self.points) - 1) >= self.last

    def trace(self, deck: Deck, budget: int) -> None:
        for left in range(budget, 0, -STRIDE):
            frame = min(self.first + STRIDE * len(self.points), self.last)
            deck.seek(frame, left)
            if self.complete or deck.position != frame:
                return
            x, y = self.locator.find(deck.emulator.ram())
            elapsed = (frame - self.first) / (self.last - self.first)
            self.points.append((x + SPREAD * elapsed * self.locator.one_column, y))

    def at(self, frame: int) -> Point:
        return self.points[max(0, min((frame - self.first) // STRIDE, len(self.points) - 1))]

    def pieces(self) -> list[list[Point]]:
        pieces: list[list[Point]] = []
        for point in self.points:
            if not pieces or dist(pieces[-1][-1], point) > JUMP:
                pieces.append([point])
            elif point != pieces[-1][-1]:
                pieces[-1].append(point)
        return [piece for piece in pieces if len(piece) > 1]


class PathFilm(TapeFilm):
    """A plan's tape under its path, and under that of the agent's plan if it is a `rival`."""

    def __init__(self, deck: Deck, path: PlayerPath, rival: PlayerPath | None) -> None:
        super().__init__(deck)
        self.path, self._rival, self._frame = path, rival, path.first

    def show(self, frame: int, budget: int) -> bool:
        if not self.path.complete:
            self.path.trace(self.deck, budget)
            return False
        if arrived := super().show(frame, budget):
            self._frame = frame
        return arrived

    def draw(self, canvas: Canvas, box: Box, colour: Colour) -> Box:
        frame, path = super().draw(canvas, box, colour), self.path
        if self.picture is None:
            return frame
        width, height = self.picture.size

        def place(point: Point, shift: float = 0) -> Point:
            x, y = frame.at(point[0] / width, point[1] / height)
            return x + shift, y + shift

        for piece in self._rival.pieces() if self._rival else ():
            canvas.stroke([place(point, -3) for point in piece], theme.AGENT, 2, frame)
        for piece in path.pieces():
            canvas.stroke([place(point) for point in piece], colour, 3, frame)
        for mark in path.marks:
            if frame.width > ROOMY or mark.tone != "warning":
                canvas.dot(place(path.at(mark.frame)), 6.5, theme.BLACK)
                draw_mark(canvas, place(path.at(mark.frame)), mark.tone)
        canvas.dot(place(path.points[-1]), 5, theme.BLACK)
        canvas.dot(place(path.points[-1]), 3.5, colour)
        if path.locator.one_column:
            canvas.dot(place(path.at(self._frame)), 3.5, theme.TEXT)
            x = place(path.points[0])[0]
            draw_time_axis(canvas, Box(x, frame.y, frame.width * SPREAD / width, 18))
        return frame


def draw_time_axis(canvas: Canvas, box: Box) -> None:
    canvas.veil(box, 235)
    words, tip = box.cut_right(14, gap=0)
    canvas.text("path, over time" if box.width > 120 else "time", words, theme.SMALL, CENTRE)
    canvas.polygon([tip.at(0.2, 0.25), tip.at(0.8, 0.5), tip.at(0.2, 0.75)], theme.MUTED)
