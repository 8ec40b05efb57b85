"""The bar under a picture: where play stands, and what happens when."""

from collections.abc import Sequence

from rirl.agents.specs.worlds import Mark
from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import CENTRE, RIGHT, Canvas
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.playback import Playback
from rirl.app.ui.scene import Target

HEIGHT = 76


def track(box: Box) -> Box:
    return Box(box.x + 20, box.y + 38, box.width - 40, 8)


def scrubber(box: Box, playback: Playback) -> Target:
    def scrub(point: Point) -> None:
        share = (point[0] - track(box).x) / track(box).width
        playback.seek(playback.first + round(share * (playback.last - playback.first)))

    return Target(box, scrub, drags=True)


def draw_timeline(
    canvas: Canvas,
    box: Box,
    playback: Playback,
    marks: Sequence[Mark] = (),
    colour: theme.Colour = theme.AGENT,
    hint: str = "",
) -> None:
    bar, span = track(box), max(1, playback.last - playback.first)
    canvas.panel(box)
    share = (playback.frame - playback.first) / span
    widgets.progress_bar(canvas, bar, share, colour)
    free_from = box.x
    for mark in marks:
        if mark.frame < playback.first:
            continue
        x, y = bar.at((mark.frame - playback.first) / span, -1.2)
        if mark.good:
            canvas.dot((x, y), 4, theme.GOOD)
        else:
            canvas.polygon([(x - 4, y - 4), (x + 4, y - 4), (x, y + 4)], theme.BAD)
        width = canvas.width_of(mark.label, theme.SMALL)
        label = Box(max(box.x + 6, min(x - width / 2, box.right - width - 6)), y - 24, width, 18)
        if label.x >= free_from:
            canvas.text(mark.label, label, theme.SMALL, CENTRE)
            free_from = label.right + 6
    canvas.dot(bar.at(share, 0.5), 9, theme.TEXT)
    under = Box(bar.x, bar.bottom + 8, bar.width, 18)
    state = "" if playback.playing else "  ·  paused"
    state = state if playback.caught_up or playback.playing else "  ·  seeking"
    canvas.text(playback.clock() + state, under, theme.SMALL)
    if hint:
        canvas.text(hint, under.cut_left(180)[1], theme.SMALL, RIGHT)
