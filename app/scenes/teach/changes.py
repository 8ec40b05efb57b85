"""Rows that say how one plan differs from another. Each feature always has the same row."""

from collections.abc import Sequence

from rirl.app.ui import theme
from rirl.app.ui.canvas import RIGHT, Canvas
from rirl.app.ui.layout import Box
from rirl.human.teach.comparison import Change

ROW_HEIGHT = 36
NAME, VALUE = theme.Style(14), theme.Style(14, face=theme.BOLD)


def change_rows(box: Box, count: int, columns: int = 1) -> list[Box]:
    """Down the first column, and then down the next."""
    rows = max(1, -(-count // columns))
    room = box.cut_top(min(box.height, rows * ROW_HEIGHT))[0]
    return [row for part in room.columns(columns, gap=48) for row in part.rows(rows, 0)][:count]


def draw_changes(canvas: Canvas, box: Box, changes: Sequence[Change], columns: int = 1) -> None:
    """More has an arrow that points up, and less one that points down, each in its own colour."""
    for change, row in zip(changes, change_rows(box, len(changes), columns), strict=True):
        if not change.amount:
            draw_row(canvas, row, change.name, change.words, theme.MUTED)
            continue
        colour, way = (theme.MORE, -1) if change.amount > 0 else (theme.LESS, 1)
        x, y = draw_row(canvas, row, change.name, change.words, colour).at(0, 0.5)
        canvas.polygon([(x - 14, y - 4 * way), (x - 4, y - 4 * way), (x - 9, y + 5 * way)], colour)


def draw_row(canvas: Canvas, row: Box, name: str, value: str, colour: theme.Colour) -> Box:
    """Returns where the value is."""
    quiet = colour == theme.MUTED
    style = (NAME if quiet else VALUE).coloured(colour)
    left, right = row.cut_right(min(canvas.width_of(value, style), row.width * 0.5), gap=18)
    canvas.fitted(name, left, NAME.coloured(theme.MUTED) if quiet else NAME)
    canvas.text(value, right, style, RIGHT)
    return right
