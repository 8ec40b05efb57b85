"""Drawing in design units on a window of any size."""

from collections.abc import Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import pygame

from rirl.app.ui import theme
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.theme import Colour, Style

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0


@lru_cache(maxsize=128)
def font(face: str, pixels: int) -> pygame.Font:
    package = find_spec("pygame_gui")  # only its fonts are needed, and importing it is slow
    assert package
    assert package.origin
    return pygame.Font(Path(package.origin).parent / "data" / f"{face}.ttf", pixels)


@lru_cache(maxsize=1024)
def lettering(text: str, face: str, pixels: int, colour: Colour, room: int) -> pygame.Surface:
    """One line of text, shrunk a little and then cut short if it is wider than `room`."""
    smallest = round(pixels * 0.8)
    while pixels > smallest and font(face, pixels).size(text)[0] > room:
        pixels -= 1
    while len(text) > 1 and font(face, pixels).size(text)[0] > room:
        text = text[:-2] + "…"
    return font(face, pixels).render(text, True, colour)


@lru_cache(maxsize=128)
def wrapped(text: str, face: str, pixels: int, colour: Colour, room: int) -> pygame.Surface:
    return font(face, pixels).render(text, True, colour, wraplength=room)


@lru_cache(maxsize=128)
def disc(radius: int, colour: Colour) -> pygame.Surface:
    """A smooth corner for panels: Pygame's own rounded rectangles have jagged ones."""
    large = pygame.Surface((8 * radius, 8 * radius), pygame.SRCALPHA)
    large.fill((*colour, 0))
    pygame.draw.circle(large, colour, (4 * radius, 4 * radius), 4 * radius)
    return pygame.transform.smoothscale(large, (2 * radius, 2 * radius))


def forget_fonts() -> None:
    """Fonts die with `pygame.quit`, and using one after that crashes the process."""
    for cached in (font, lettering, wrapped):
        cached.cache_clear()


class Canvas:
    def __init__(self, surface: pygame.Surface) -> None:
        self.surface = surface
        width, height = surface.get_size()
        self.scale = min(width / theme.DESIGN_SIZE[0], height / theme.DESIGN_SIZE[1])
        self.box = Box(0, 0, width / self.scale, height / self.scale)

    def panel(self, box: Box, colour: Colour = theme.PANEL, radius: float = theme.RADIUS) -> None:
        rect = self._rect(box)
        corner = min(round(radius * self.scale), rect.width // 2, rect.height // 2)
        pygame.draw.rect(self.surface, colour, rect.inflate(-2 * corner, 0))
        pygame.draw.rect(self.surface, colour, rect.inflate(0, -2 * corner))
        for x in (rect.left, rect.right - 2 * corner):
            for y in (rect.top, rect.bottom - 2 * corner):
                self.surface.blit(disc(corner, colour), (x, y))

    def veil(self, box: Box, opacity: int = 170) -> None:
        """Darken what has been drawn."""
        self.surface.fill([255 - opacity] * 3, self._rect(box), pygame.BLEND_RGB_MULT)

    def dot(self, at: Point, radius: float, colour: Colour) -> None:
        pygame.draw.aacircle(self.surface, colour, self._point(at), radius * self.scale)

    def polygon(self, corners: Sequence[Point], colour: Colour) -> None:
        points = [self._point(corner) for corner in corners]
        pygame.draw.polygon(self.surface, colour, points)
        pygame.draw.aalines(self.surface, colour, True, points)

    def line(
        self, points: Sequence[Point], colour: Colour, width: float = 1, within: Box | None = None
    ) -> None:
        # Curves look smoother between pixels, and straight lines sharper on them.
        curved = len(points) > 30
        path = [
            (x * self.scale, y * self.scale) if curved else self._point((x, y)) for x, y in points
        ]
        self.surface.set_clip(self._rect(within or self.box))
        for shift in range(max(1, round(width * self.scale))):
            for dx, dy in {(shift, 0), (0, shift)}:
                shifted = [(x + dx, y + dy) for x, y in path]
                pygame.draw.aalines(self.surface, colour, False, shifted)
        self.surface.set_clip(None)

    def text(self, text: str, box: Box, style: Style = theme.BODY, align: float = LEFT) -> None:
        """One line, centred between the top and the bottom of `box`."""
        rect = self._rect(box)
        image = lettering(text, style.face, self._pixels(style), style.colour, rect.width + 1)
        spare = rect.width - image.get_width()
        self.surface.blit(image, (rect.x + spare * align, rect.centery - image.get_height() // 2))

    def paragraph(self, text: str, box: Box, style: Style = theme.BODY) -> Box:
        """Wrapped text from the top of `box`. Returns the room left below it."""
        rect = self._rect(box)
        image = wrapped(text, style.face, self._pixels(style), style.colour, rect.width)
        self.surface.blit(image, rect)
        return box.cut_top(image.get_height() / self.scale)[1]

    def height_of(self, text: str, width: float, style: Style = theme.BODY) -> float:
        room = round(width * self.scale)
        image = wrapped(text, style.face, self._pixels(style), style.colour, room)
        return image.height / self.scale

    def width_of(self, text: str, style: Style) -> float:
        return font(style.face, self._pixels(style)).size(text)[0] / self.scale + 1

    def picture(self, image: pygame.Surface, box: Box) -> None:
        rect = self._rect(box)
        self.surface.blit(pygame.transform.scale(image, rect.size), rect)

    def stamp(self, image: pygame.Surface, corner: Point) -> None:
        """An image that is already at the window's scale."""
        self.surface.blit(image, self._point(corner))

    def unscaled(self, pixel: Point) -> Point:
        return pixel[0] / self.scale, pixel[1] / self.scale

    def _pixels(self, style: Style) -> int:
        return max(6, round(style.size * self.scale))

    def _point(self, point: Point) -> tuple[int, int]:
        return round(point[0] * self.scale), round(point[1] * self.scale)

    def _rect(self, box: Box) -> pygame.Rect:
        (left, top), (right, bottom) = self._point((box.x, box.y)), self._point(box.at(1, 1))
        return pygame.Rect(left, top, max(1, right - left), max(1, bottom - top))
