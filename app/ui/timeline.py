"""The bar under a picture: where play stands, and what happens when."""

from collections.abc import Sequence

from rirl.agents.specs.plans import Mark
from rirl.agents.specs.worlds import Tone
from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import CENTRE, RIGHT, Canvas
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.playback import Playback
from rirl.app.ui.scene import Target

HEIGHT = 76


def player_layout(area: Box) -> tuple[Box, Box, Box]:
    """A large picture, the timeline under it, and a narrow side panel."""
    main, side = area.cut_right(340, gap=20)
    return *main.cut_bottom(HEIGHT), side


def track(box: Box) -> Box:
    return Box(box.x + 20, box.y + 38, box.width - 40, 8)


def scrubber(box: Box, playback: Playback) -> Target:
    def scrub(point: Point) -> None:
        share = (point[0] - track(box).x) / track(box).width
        playback.seek(playback.first + round(share * (playback.last - playback.first)))

    return Target(box, scrub, drags=True)


def draw_mark(canvas: Canvas, at: Point, tone: Tone) -> None:
    x, y = at
    if tone == "good":
        canvas.dot(at, 4, theme.GOOD)
    elif tone == "warning":
        canvas.polygon([(x - 4, y - 4), (x + 4, y - 4), (x, y + 4)], theme.WARNING)
    else:
        canvas.panel(Box(x - 4, y - 4, 9, 9), theme.BAD, radius=0)


def draw_timeline(
    canvas: Canvas,
    box: Box,
    playback: Playback,
    marks: Sequence[Mark] = (),
    colour: theme.Colour = theme.AGENT,
    hint: str = "",
    *,
    live: bool = False,
) -> None:
    bar, span = track(box), max(1, playback.last - playback.first)
    canvas.panel(box)
    share = (playback.frame - playback.first) / span
    widgets.progress_bar(canvas, bar, share, colour)
    labels: list[Box] = []
    # Where labels crowd, the commonest kind of event gives way.
    for mark in sorted(marks, key=lambda mark: mark.tone == "warning"):
        if (frame := mark.frame * playback.pace) >= playback.first:
            x, y = bar.at((frame - playback.first) / span, -1.2)
            draw_mark(canvas, (x, y), mark.tone)
            width = canvas.width_of(mark.label, theme.SMALL) + 6
            label = Box(max(box.x, min(x - width / 2, box.right - width)), y - 24, width, 18)
            if mark.label and all(
                label.right <= other.x or other.right <= label.x for other in labels
            ):
                canvas.text(mark.label, label, theme.SMALL, CENTRE)
                labels.append(label)
    canvas.dot(bar.at(share, 0.5), 9, theme.TEXT)
    under = Box(bar.x, bar.bottom + 8, bar.width, 18)
    state = "" if playback.playing else "  ·  paused"
    state = state if playback.caught_up or playback.playing else "  ·  seeking"
    canvas.text(playback.clock() + ("  ·  recording" if live else state), under, theme.SMALL)
    if hint:
        canvas.text(hint, under.cut_left(180)[1], theme.SMALL, RIGHT)
