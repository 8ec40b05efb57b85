"""Drawing in design units on a window of any size."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import pygame

from rirl.app.ui import theme
from rirl.app.ui.fonts import close_fonts, font
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.theme import Colour, Style
from rirl.app.ui.typesetting import NOT_PLAIN, TextLine

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
TIGHT = 1.3
"""The least distance between lines, in font sizes."""


@lru_cache(maxsize=1024)
def line_of(text: str, face: str) -> TextLine:
    return TextLine.of(text, face)


@lru_cache(maxsize=1024)
def measured(text: str, face: str, pixels: int) -> int:
    if NOT_PLAIN.search(text):
        return line_of(text, face).width(pixels)
    return font(face, pixels).size(text)[0]


@lru_cache(maxsize=1024)
def lettering(
    text: str, face: str, pixels: int, colour: Colour, room: int
) -> tuple[pygame.Surface, float]:
    """One line, shrunk a little and then cut short to fit `room`, and the side where it starts."""
    smallest = round(pixels * 0.8)
    while pixels > smallest and measured(text, face, pixels) > room:
        pixels -= 1
    while len(text) > 1 and measured(text, face, pixels) > room:
        text = text[:-2] + "…"
    if NOT_PLAIN.search(text):
        line = line_of(text, face)
        return line.render(pixels, colour), RIGHT if line.rtl else LEFT
    return font(face, pixels).render(text, True, colour), LEFT


@lru_cache(maxsize=128)
def wrapped(text: str, face: str, pixels: int, colour: Colour, room: int) -> pygame.Surface:
    return font(face, pixels).render(text, True, colour, wraplength=room)


@lru_cache(maxsize=128)
def broken(text: str, face: str, pixels: int, room: int) -> list[TextLine]:
    return [line for part in text.split("\n") for line in line_of(part, face).wrap(pixels, room)]


rendered = lru_cache(maxsize=256)(TextLine.render)


@lru_cache(maxsize=128)
def disc(radius: int, colour: Colour) -> pygame.Surface:
    """A smooth corner for panels: Pygame's own rounded rectangles have jagged ones."""
    large = pygame.Surface((8 * radius, 8 * radius), pygame.SRCALPHA)
    large.fill((*colour, 0))
    pygame.draw.circle(large, colour, (4 * radius, 4 * radius), 4 * radius)
    return pygame.transform.smoothscale(large, (2 * radius, 2 * radius))


def forget_fonts() -> None:
    """Fonts die with `pygame.quit`, and using one after that crashes the process."""
    close_fonts()
    for cached in (lettering, wrapped, rendered):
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

    def stroke(self, points: Sequence[Point], colour: Colour, width: float, within: Box) -> None:
        """A solid line with a dark edge, which shows on any picture."""
        path, pixels = [self._point(point) for point in points], max(2, round(width * self.scale))
        self.surface.set_clip(self._rect(within))
        pygame.draw.lines(self.surface, theme.BLACK, False, path, pixels + 2)
        pygame.draw.lines(self.surface, colour, False, path, pixels)
        self.surface.set_clip(None)

    def text(
        self, text: str, box: Box, style: Style = theme.BODY, align: float | None = None
    ) -> None:
        """One line, centred between the top and the bottom of `box`.

        Without `align`, it is at the side where its script starts.
        """
        room = self._rect(box).width + 1
        image, side = lettering(text, style.face, self.pixels(style), style.colour, room)
        self._place(image, box, side if align is None else align)

    def row(self, line: TextLine, box: Box, style: Style) -> None:
        """A line of a paragraph that is wrapped already. It is neither shrunk nor cut."""
        image = rendered(line, self.pixels(style), style.colour)
        self._place(image, box, RIGHT if line.rtl else LEFT)

    def lines(self, text: str, width: float, style: Style) -> list[TextLine]:
        return broken(text, style.face, self.pixels(style), max(1, round(width * self.scale)))

    def paragraph(self, text: str, box: Box, style: Style = theme.BODY) -> Box:
        """Wrapped text from the top of `box`. Returns the room left below it."""
        height = self.height_of(text, box.width, style)
        if NOT_PLAIN.search(text):
            lines = self.lines(text, box.width, style)
            for line, row in zip(lines, box.cut_top(height)[0].rows(len(lines), 0), strict=True):
                self.row(line.stripped(), row, style)
        else:
            self.surface.blit(self._wrapped(text, box.width, style), self._rect(box))
        return box.cut_top(height)[1]

    def fitted(self, text: str, box: Box, style: Style, *, rtl: bool | None = None) -> None:
        """Wrapped text in the middle of the height of `box`, as large as lets all of it show.

        `rtl` sets the side that it is on, and not the order of its words.
        """
        for size in range(style.size, 5, -1):
            style = replace(style, size=size)
            lines = self.lines(text, box.width, style)
            if (height := len(lines) * size * TIGHT) <= box.height:
                break
        for line, row in zip(
            lines, box.centred(box.width, height).rows(len(lines), 0), strict=True
        ):
            self.row(replace(line.stripped(), rtl=line.rtl if rtl is None else rtl), row, style)

    def height_of(self, text: str, width: float, style: Style = theme.BODY) -> float:
        if NOT_PLAIN.search(text):
            return len(self.lines(text, width, style)) * style.line
        return self._wrapped(text, width, style).height / self.scale

    def width_of(self, text: str, style: Style) -> float:
        return measured(text, style.face, self.pixels(style)) / self.scale + 1

    def picture(self, image: pygame.Surface, box: Box) -> None:
        rect = self._rect(box)
        self.surface.blit(pygame.transform.scale(image, rect.size), rect)

    def stamp(self, image: pygame.Surface, corner: Point) -> None:
        """An image that is already at the window's scale."""
        self.surface.blit(image, self._point(corner))

    def unscaled(self, pixel: Point) -> Point:
        return pixel[0] / self.scale, pixel[1] / self.scale

    def pixels(self, style: Style) -> int:
        return max(6, round(style.size * self.scale))

    def _wrapped(self, text: str, width: float, style: Style) -> pygame.Surface:
        room = max(1, round(width * self.scale))
        return wrapped(text, style.face, self.pixels(style), style.colour, room)

    def _place(self, image: pygame.Surface, box: Box, align: float) -> None:
        rect = self._rect(box)
        spare = rect.width - image.get_width()
        self.surface.blit(image, (rect.x + spare * align, rect.centery - image.get_height() // 2))

    def _point(self, point: Point) -> tuple[int, int]:
        return round(point[0] * self.scale), round(point[1] * self.scale)

    def _rect(self, box: Box) -> pygame.Rect:
        (left, top), (right, bottom) = self._point((box.x, box.y)), self._point(box.at(1, 1))
        return pygame.Rect(left, top, max(1, right - left), max(1, bottom - top))
