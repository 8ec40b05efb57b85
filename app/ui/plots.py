"""Plots of a belief and of progress."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.worlds import Vector
from rirl.app.ui import theme
from rirl.app.ui.canvas import CENTRE, LEFT, RIGHT, Canvas
from rirl.app.ui.layout import Box, Point
from rirl.human.events import Belief

TRAIL = 6
"""Earlier ellipses shown behind the newest."""


def weight_bars(
    canvas: Canvas, box: Box, names: Sequence[str], bars: Floats, truth: Vector | None
) -> None:
    """One row a feature. `bars` is (3, d): the low ends, the estimates and the high ends."""
    top, body = box.cut_top(theme.SMALL.line, gap=0)
    name_width = box.width * 0.36
    for word, align in (("dislike", LEFT), ("like", RIGHT)):
        canvas.text(word, top.cut_left(name_width)[1], theme.SMALL, align)
    scale = body.cut_left(name_width)[1].inset(7, 0)
    canvas.line([scale.at(0.5, 0), scale.at(0.5, 1)], theme.RAISED)
    for n, row in enumerate(body.rows(len(names), gap=0)):
        canvas.text(names[n], row.cut_left(name_width)[0])
        middle = row.at(0, 0.5)[1]
        weight_bar(canvas, Box(scale.x, row.y, scale.width, row.height), bars[:, n])
        if truth:
            pointer(canvas, (scale.at((truth[n] + 1) / 2, 0)[0], middle + 5))


def weight_bar(canvas: Canvas, box: Box, bar: Floats) -> None:
    """A low end, an estimate and a high end, on a scale from -1 to 1 across `box`."""
    low, centre, high = (box.at((x + 1) / 2, 0)[0] for x in np.clip(bar, -1, 1))
    middle = box.at(0, 0.5)[1]
    canvas.panel(Box(box.x, middle - 2, box.width, 4), theme.RAISED)
    canvas.panel(Box(low - 7, middle - 7, high - low + 14, 15), theme.AGENT_DIM)
    canvas.dot((centre, middle), 7, theme.AGENT)


def pointer(canvas: Canvas, tip: Point) -> None:
    """The triangle that marks a true weight."""
    x, y = tip
    canvas.polygon([(x, y), (x + 6, y + 10), (x - 6, y + 10)], theme.TEACHER)


@lru_cache(maxsize=64)
def outline(belief: Belief, axes: tuple[int, int]) -> Floats:
    return belief.ellipsoid.outline(*axes, points=48)


def ellipses(
    canvas: Canvas, box: Box, beliefs: Sequence[Belief], axes: tuple[int, int], truth: Vector | None
) -> None:
    """The shadows of `beliefs` on two features, oldest faintest. The frame is [-1, 1] on both."""
    room = box.fitted(1)
    reach = max(1.2, float(np.abs(outline(beliefs[0], axes)).max()))

    def place(x: float, y: float) -> Point:
        return room.at((1 + x / reach) / 2, (1 - y / reach) / 2)

    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
    for path in (corners, [(-1, 0), (1, 0)], [(0, -1), (0, 1)]):
        canvas.line([place(x, y) for x, y in path], theme.RAISED)
    shown = sorted({round(n) for n in np.linspace(0, len(beliefs) - 1, TRAIL + 1)})
    for n in shown:
        edge = [place(x, y) for x, y in outline(beliefs[n], axes).tolist()]
        newest = n == shown[-1]
        colour = theme.AGENT if newest else theme.AGENT_DIM
        canvas.line([*edge, edge[0]], colour, 2 if newest else 1, within=box)
    centre = np.clip(beliefs[-1].centre, -reach, reach)
    canvas.dot(place(centre[axes[0]], centre[axes[1]]), 4, theme.AGENT)
    if truth:
        pointer(canvas, place(truth[axes[0]], truth[axes[1]]))


def chart(
    canvas: Canvas,
    box: Box,
    points: Sequence[Point],
    corners: tuple[Point, Point],
    across: str,
    colour: theme.Colour,
) -> None:
    """A line through `points`, on axes that run between two `corners`."""
    (left, low), (right, high) = corners
    ends = f"{high:,.4g}" if abs(high) < 1e4 else f"{high:,.0f}", f"{low:,.4g}"
    above, below = box.cut_bottom(theme.SMALL.line, gap=4)
    numbers, plot = above.cut_left(max(canvas.width_of(end, theme.SMALL) for end in ends), gap=6)
    canvas.text(ends[0], numbers.cut_top(12)[0], theme.SMALL, RIGHT)
    canvas.text(ends[1], numbers.cut_bottom(12)[1], theme.SMALL, RIGHT)
    below = below.cut_right(plot.width)[1]
    canvas.text(across, below, theme.SMALL, CENTRE)
    canvas.text(f"{right:,.0f}", below, theme.SMALL, RIGHT)
    canvas.line([plot.at(0, 0), plot.at(0, 1), plot.at(1, 1)], theme.RAISED)
    path = [plot.at((x - left) / (right - left), (high - y) / (high - low)) for x, y in points]
    if len(path) > 1:
        canvas.line(path, colour, 2)
    if path:
        canvas.dot(path[-1], 4, colour)
