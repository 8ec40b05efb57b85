"""What surrounds every screen: the header, the footer, notices and the help."""

from collections.abc import Sequence
from dataclasses import dataclass

from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import RIGHT, Canvas
from rirl.app.ui.layout import Box
from rirl.app.ui.scene import Command, Scene
from rirl.app.ui.theme import MARGIN, PADDING, Colour


@dataclass(frozen=True)
class Notice:
    text: str
    colour: Colour
    until: float
    commands: Sequence[Command]
    """On offer for as long as it shows."""


def regions(canvas: Canvas) -> tuple[Box, Box, Box]:
    """The header, the scene's area and the footer."""
    header, rest = canvas.box.inset(MARGIN, 0).cut_top(68, gap=0)
    return header, *rest.cut_bottom(60, gap=0)


def draw_header(
    canvas: Canvas, box: Box, scene: Scene, status: str, light: Colour, warning: str
) -> None:
    title, rest = box.cut_left(canvas.width_of(scene.title, theme.TITLE), gap=PADDING)
    canvas.text(scene.title, title, theme.TITLE)
    subtitle, corner = rest.cut_right(canvas.width_of(status, theme.SMALL) + 24)
    if warning:
        style = theme.BODY.coloured(theme.WARNING)
        place, subtitle = subtitle.cut_left(canvas.width_of(warning, style), gap=PADDING)
        canvas.text(warning, place, style)
    canvas.text(scene.subtitle, subtitle, theme.QUIET)
    canvas.text(status, corner.cut_right(10, gap=10)[0], theme.SMALL, RIGHT)
    canvas.dot((corner.right - 6, corner.at(0, 0.5)[1]), 5, light)


def footer_places(
    canvas: Canvas, box: Box, commands: Sequence[Command], pad: bool
) -> list[tuple[Command, Box]]:
    shown = [command for command in commands if command.in_footer]
    widths = [
        widgets.keycap_width(canvas, c.cap(pad)) + 8 + canvas.width_of(c.label, theme.QUIET)
        for c in shown
    ]
    gap = min(MARGIN, (box.width - sum(widths)) / max(1, len(shown) - 1))
    places = []
    for command, width in zip(shown, widths, strict=True):
        place, box = box.cut_left(width, gap)
        places.append((command, place.centred(width, 36)))
    return places


def draw_footer(canvas: Canvas, places: Sequence[tuple[Command, Box]], pad: bool) -> None:
    for command, place in places:
        canvas.text(command.label, widgets.keycap(canvas, command.cap(pad), place), theme.QUIET)


def draw_notice(canvas: Canvas, header: Box, notice: Notice) -> None:
    text, colour = notice.text, notice.colour
    width = min(header.width - 240, canvas.width_of(text, theme.BODY) + 4)
    height = canvas.height_of(text, width) + 20
    box = header.inset(0, 12).cut_top(height)[0].cut_right(width + 2 * PADDING)[1]
    canvas.panel(box.inset(-2), colour)
    canvas.panel(box, theme.BACKGROUND, radius=8)
    canvas.paragraph(text, box.inset(PADDING, 10))
