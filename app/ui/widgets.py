"""Small pieces that many screens share."""

from collections.abc import Sequence

import pygame

from rirl.app.ui import theme
from rirl.app.ui.canvas import CENTRE, RIGHT, Canvas
from rirl.app.ui.layout import Box
from rirl.app.ui.theme import PADDING, Colour, Style


def card_layout(box: Box) -> tuple[Box, Box]:
    """A card's heading line, and the room under it."""
    return box.inset(PADDING, theme.GAP).cut_top(26, gap=6)


def card(canvas: Canvas, box: Box, heading: str, colour: Colour = theme.TEXT) -> Box:
    """A panel with a heading. Returns the room under the heading."""
    canvas.panel(box)
    top, rest = card_layout(box)
    canvas.text(heading, top, theme.HEADING.coloured(colour))
    return rest


def labelled(canvas: Canvas, box: Box, label: str, text: str, style: Style = theme.LARGE) -> None:
    top, rest = box.cut_top(theme.LABEL.line, gap=0)
    canvas.text(label.upper(), top, theme.LABEL)
    canvas.text(text, rest, style)


def corner_label(
    canvas: Canvas, picture: Box, text: str, colour: Colour, *, low: bool = False
) -> None:
    """At the top left, or `low` at the bottom right, where Atari games keep no playfield."""
    if text:
        style = theme.KEY.coloured(theme.BACKGROUND)
        width = canvas.width_of(text, style) + 20
        top_left = picture.x + 6, picture.y + 6
        x, y = (picture.right - width - 6, picture.bottom - 32) if low else top_left
        box = Box(x, y, width, 26)
        canvas.panel(box, colour, radius=6)
        canvas.text(text, box, style, CENTRE)


def keycap_style(cap: str) -> Style:
    return theme.ARROWS if set(cap) <= set("←→↑↓ ") else theme.KEY


def keycap_width(canvas: Canvas, cap: str) -> float:
    return max(28, canvas.width_of(cap, keycap_style(cap)) + 18)


def keycap(canvas: Canvas, cap: str, row: Box, colour: Colour = theme.RAISED) -> Box:
    """A key at the left of `row`. Returns the room to its right."""
    box, rest = row.cut_left(keycap_width(canvas, cap), gap=8)
    canvas.panel(box.centred(box.width, min(28, row.height - 2)), colour, radius=6)
    canvas.text(cap, box, keycap_style(cap), CENTRE)
    return rest


def key_list(canvas: Canvas, room: Box, keys: Sequence[tuple[str, str]]) -> None:
    for key, meaning in keys:
        row, room = room.cut_top(36, gap=6)
        keycap(canvas, key, row)
        canvas.text(meaning, row.cut_left(64)[1])


def screen(canvas: Canvas, box: Box, image: pygame.Surface | None) -> Box:
    """A game's picture, as large as fits. Returns where it lies."""
    frame = box.fitted()
    if image is None:
        canvas.panel(frame, theme.BLACK, radius=0)
    else:
        canvas.picture(image, frame)
    return frame


def banner(canvas: Canvas, over: Box, headline: str, detail: str = "") -> None:
    """A message across the middle of a picture."""
    band = over.centred(over.width, 104 if detail else 68)
    canvas.veil(band, 205)
    top, rest = band.inset(PADDING, 12).cut_top(44, gap=0)
    canvas.text(headline, top, theme.TITLE, CENTRE)
    if detail:
        canvas.text(detail, rest, theme.BODY, CENTRE)


def pairs(canvas: Canvas, box: Box, lines: Sequence[tuple[str, str]], colour: Colour) -> None:
    """Names on the left and their values on the right, one pair a line."""
    height = min(30, box.height / max(1, len(lines)))
    for name, value in lines:
        row, box = box.cut_top(height, gap=0)
        style = Style(15, colour, theme.BOLD)
        left, right = row.cut_right(min(canvas.width_of(value, style), row.width * 0.6), gap=8)
        canvas.text(name, left, Style(15))
        canvas.text(value, right, style, RIGHT)


def progress_bar(canvas: Canvas, box: Box, share: float, colour: Colour = theme.AGENT) -> None:
    canvas.panel(box, theme.RAISED)
    if share > 0:
        canvas.panel(box.cut_left(max(box.height, box.width * min(1, share)))[0], colour)
