"""Text for a participant to read, a page at a time."""

import re
from collections.abc import Sequence
from functools import partial

from rirl.app.ui import theme
from rirl.app.ui.canvas import RIGHT, Canvas
from rirl.app.ui.layout import Box
from rirl.app.ui.scene import Command, Scene
from rirl.app.ui.typesetting import TextLine, unspaced

WIDTH, LINES = 900, 18
MEASURE = 750
"""The widest line. Pages break alike in any window, so this leaves room for rounded font sizes."""
GLANCE = 20
"""Frames for which keys do nothing, so that one meant for the screen before skips no page."""


def sheet(canvas: Canvas, area: Box, heading: str) -> Box:
    """Returns the room under the heading."""
    canvas.panel(box := area.centred(WIDTH, area.height))
    top, rest = box.inset(48, 32).cut_top(48)
    canvas.fitted(heading, top, theme.FIGURE)
    return rest


def lines_of(text: str) -> list[TextLine]:
    """A blank line ends a paragraph, and a dash or a number begins an item of a list."""
    lines: list[TextLine] = []
    style = theme.LARGE
    for paragraph in re.split(r"\n\s*\n", text.strip()):
        for item in [*re.split(r"\n\s*(?=[-*•] |・|\d+[.)] )", paragraph), ""]:
            lines += TextLine.of(unwrapped(item), style.face).wrap(style.size, MEASURE)
    return [line.stripped() for line in lines[:-1]]


def unwrapped(text: str) -> str:
    """The file's line breaks become spaces, except within Chinese or Japanese."""
    joined = ""
    for part in filter(None, (re.sub(r"[ \t]+", " ", x.strip()) for x in text.splitlines())):
        spaced = joined and not (unspaced(joined[-1]) and unspaced(part[0]))
        joined += f" {part}" if spaced else part
    return joined


class Pages(Scene):
    def __init__(self, heading: str, text: str, endings: Sequence[Command]) -> None:
        """`endings` are offered on the last page."""
        self._heading, self._lines, self._endings = heading, lines_of(text), endings
        self._count = max(1, -(-len(self._lines) // LINES))
        self._page = self._frames = 0

    def commands(self) -> list[Command]:
        on = Command(("enter", "right", "pad a"), "Next page", partial(self._turn, 1))
        back = [Command(("left", "pad left"), "Page before", partial(self._turn, -1))]
        return [*(self._endings if self._page == self._count - 1 else [on]), *back[: self._page]]

    def claim(self, key: str) -> bool:
        return self._frames < GLANCE

    def update(self) -> None:
        self._frames += 1

    def draw(self, canvas: Canvas, area: Box) -> None:
        room = sheet(canvas, area, self._heading)
        if self._count > 1:
            corner = room.cut_bottom(14)[1]
            canvas.text(f"{self._page + 1} of {self._count}", corner, theme.SMALL, RIGHT)
        for line in self._lines[self._page * LINES :][:LINES]:
            row, room = room.cut_top(theme.LARGE.line + 1, gap=0)
            canvas.row(line, row, theme.LARGE)

    def _turn(self, pages: int) -> None:
        self._page, self._frames = self._page + pages, 0
