"""The reward that an agent's values imply, above the true one. Each strip has its own scale."""

import numpy as np

from rirl.agents.robustness.recovery import WINDOW_STEPS, correlation
from rirl.agents.specs.arrays import Floats
from rirl.app.scenes.watch.charts import COLOURS, POINTS, Chart
from rirl.app.ui import theme
from rirl.app.ui.canvas import CENTRE, RIGHT, Canvas
from rirl.app.ui.layout import Box
from rirl.app.ui.playback import Playback
from rirl.human.watch.tracks import Track

FEWEST_WINDOWS = 10
"""For a correlation to be shown."""


def draw_recovery(canvas: Canvas, box: Box, playback: Playback, track: Track, pane: int) -> None:
    chart = Chart(canvas, box, "Reward in each 2 s", playback)
    if not track.moments or track.moments[0].credit is None:
        words = "Its scores are not action values" if track.moments else ""
        canvas.text(words, chart.room, theme.SMALL, CENTRE)
        return
    edges, table = track.windows(WINDOW_STEPS)
    found = correlation(table)
    words = f"correlation {found:+.2f}" if np.isfinite(found) else "correlation undefined"
    words = words if table.shape[1] >= FEWEST_WINDOWS else "too early to correlate"
    canvas.text(words, chart.heading, theme.SMALL.coloured(theme.TEXT), RIGHT)
    names, colours = ("implied by its values", "true"), (theme.MUTED, COLOURS[pane])
    for strip in zip(chart.room.rows(2, gap=4), names, table, colours, strict=True):
        draw_strip(chart, edges, *strip)


def draw_strip(
    chart: Chart, edges: list[int], box: Box, name: str, amounts: Floats, colour: theme.Colour
) -> None:
    canvas, (words, room) = chart.canvas, box.cut_top(theme.SMALL.line, gap=0)
    low, high = amounts.min(initial=0), amounts.max(initial=0)
    canvas.text(f"{name}: {low:,.3g} to {high:,.3g}", words, theme.SMALL.coloured(colour))

    def level(amount: float) -> float:
        return room.at(0, (high - amount) / (high - low) if high > low else 1)[1]

    canvas.line([(room.x, level(0)), (room.right, level(0))], theme.RAISED)
    stride = 1 + len(amounts) // POINTS  # of several windows, the largest is drawn
    for first in range(0, len(amounts), stride):
        left, right = (chart.x(edges[min(n, len(amounts))]) for n in (first, first + stride))
        top, bottom = sorted(map(level, (0, max(amounts[first : first + stride], key=abs))))
        if bottom > top:
            canvas.panel(Box(left, top, max(1, right - left - 1), bottom - top), colour, radius=0)
