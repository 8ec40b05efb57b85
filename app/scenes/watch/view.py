"""One watched game on screen: two panes, their charts, and what the attack added."""

import numpy as np
import pygame

from rirl.agents.atari.starts import FRAME_SKIP
from rirl.agents.specs.steps import StepRecord
from rirl.app.scenes.watch import charts
from rirl.app.scenes.watch.recovery_chart import draw_recovery
from rirl.app.scenes.watch.timeline import WatchTimeline
from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import CENTRE, RIGHT, Canvas
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.scene import Command, Target

FLIP_SHOWS = 3
"""Steps for which a flipped action stays on screen."""


def layout(area: Box, chart_count: int = 2) -> tuple[list[Box], list[Box], Box]:
    """The panes, the charts under them, and the side panel."""
    main, side = area.cut_right(296)
    panes, below = main.cut_bottom(190)
    return panes.columns(2), below.columns(chart_count), side


def grey(levels: bytes) -> pygame.Surface:
    return pygame.image.frombuffer(np.frombuffer(levels, np.uint8).repeat(3).data, (84, 84), "RGB")


class WatchView:
    """Draws a timeline, and gives the keys and clicks that move it. It keeps no state."""

    def __init__(self, timeline: WatchTimeline, *, blind: bool) -> None:
        self._timeline, self._blind = timeline, blind

    def commands(self) -> list[Command]:
        timeline = self._timeline
        playback = timeline.playback
        view = "True screen" if timeline.agents_view else "Agent's view"

        def jump(frames: int) -> None:
            playback.seek(playback.frame + frames)

        return [
            Command(("v", "pad rs"), view, timeline.switch_view),
            Command(("tab",), "Other pane", timeline.switch_focus, False),
            Command(("left", "pad left"), "A step back", lambda: jump(-FRAME_SKIP), False, True),
            Command(
                ("backspace", "pad lb"), "Rewind", lambda: jump(-playback.frame_rate), False, True
            ),
            *playback.commands()[3:],
        ]

    def targets(self, area: Box) -> list[Target]:
        timeline = self._timeline
        panes, below, _ = layout(area, 2 - self._blind)

        def focus(point: Point) -> None:
            timeline.focus = int(panes[1].holds(point))

        scrubbers = [charts.scrubber(box, timeline.playback) for box in below]
        return [*(Target(pane, focus) for pane in panes), *scrubbers]

    def draw(self, canvas: Canvas, area: Box, *, prediction: bool = True) -> None:
        timeline = self._timeline
        panes, below, _ = layout(area, 2 - self._blind)
        for pane, box in enumerate(panes):
            self._draw_pane(canvas, box, pane)
        playback, decks = timeline.playback, timeline.decks
        track = None if self._blind else timeline.tracks[timeline.focus]
        charts.draw_scores(canvas, below[0], playback, decks, track, timeline.flags)
        if track and prediction:
            draw_recovery(canvas, below[1], playback, track, timeline.focus)

    def draw_change(self, canvas: Canvas, box: Box) -> None:
        timeline = self._timeline
        top, rest = box.cut_top(24, gap=4)
        room, caption = rest.cut_bottom(18, gap=4)
        canvas.text("What is added, amplified", top, theme.Style(15))
        step, square = timeline.observation(timeline.focus), room.fitted(1)
        if step and step.change:
            canvas.picture(grey(step.change), square)
            canvas.text(f"2-norm after clipping: {step.moment.norm:.3g}", caption, theme.SMALL)
            return
        canvas.panel(square, theme.BACKGROUND, radius=0)
        now = timeline.now(timeline.focus)
        absent = "Its policy or attack is not at hand"
        words = "Pause to see it" if timeline.playback.playing else absent
        words = words if now and now[0].norm else "No pixel is changed"
        canvas.text(words, square, theme.SMALL, CENTRE)

    def _draw_pane(self, canvas: Canvas, box: Box, pane: int) -> None:
        timeline = self._timeline
        colour, frame = charts.COLOURS[pane], timeline.playback.frame
        if pane == timeline.focus:
            canvas.panel(box.inset(-2), colour, radius=theme.RADIUS + 2)
        heading = timeline.headings[pane]
        if self._blind:
            heading = f"Agent {'AB'[pane]}"
        room, below = widgets.card(canvas, box, "").cut_bottom(84, gap=10)
        line = widgets.card_layout(box)[0]
        name, beside = line.cut_left(min(canvas.width_of(heading, theme.HEADING), 0.7 * line.width))
        canvas.text(heading, name, theme.HEADING.coloured(colour))
        if timeline.agents_view and (step := timeline.observation(pane)):
            picture = widgets.screen(canvas, room, grey(step.seen))
        else:
            picture = timeline.playback.draw(canvas, room, film=pane)
        track = timeline.tracks[pane]
        if track.over and frame >= track.end:
            widgets.banner(canvas, picture, "Game over")
        elif not self._blind:
            canvas.text(self._flip(pane), beside, theme.KEY.coloured(theme.BAD), RIGHT)
        score, bars = below.cut_left(104)
        number, word = score.cut_bottom(20, gap=0)
        canvas.text(f"{timeline.decks[pane].score_at(frame):,}", number, theme.FIGURE)
        canvas.text("score", word, theme.SMALL)
        if not self._blind and (now := timeline.now(pane)):
            self._draw_values(canvas, bars, now[0], colour)

    def _flip(self, pane: int) -> str:
        timeline = self._timeline
        track = timeline.tracks[pane]
        if (index := track.index_at(timeline.playback.frame)) is None or not timeline.now(pane):
            return ""
        shows = FLIP_SHOWS if timeline.playback.playing else 1
        for moment in reversed(track.moments[max(0, index + 1 - shows) : index + 1]):
            if timeline.flipped(moment):
                names = timeline.action_names(moment)
                return f"FLIPPED: {names[moment.meant]} to {names[moment.taken]}"
        return ""

    def _draw_values(
        self, canvas: Canvas, box: Box, moment: StepRecord, colour: theme.Colour
    ) -> None:
        timeline = self._timeline
        room, names = box.cut_bottom(20, gap=0)
        count, low, high = len(moment.scores), min(moment.scores), max(moment.scores)
        gap = 10 if count <= 6 else 3
        for n, column in enumerate(room.columns(count, gap)):
            share = 0.1 + 0.9 * (moment.scores[n] - low) / (high - low or 1)
            tint = theme.MUTED if n == moment.meant else theme.RAISED
            if n == moment.taken:
                tint = theme.BAD if timeline.flipped(moment) else colour
            canvas.panel(column.cut_bottom(share * column.height, gap=0)[1], tint, radius=3)
        if count > 6:
            canvas.text(timeline.action_names(moment)[moment.taken], names, theme.SMALL, RIGHT)
            return
        for name, column in zip(
            timeline.action_names(moment), names.columns(count, gap), strict=True
        ):
            short = name.replace("+fire", "+f").replace("down+", "dn+")
            canvas.text(short, column.inset(-4, 0), theme.Style(12, theme.MUTED), CENTRE)
