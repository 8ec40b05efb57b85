"""The charts under the panes, which are also the timeline."""

from collections.abc import Sequence
from itertools import accumulate

from rirl.agents.atari.deck import Deck
from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import CENTRE, RIGHT, Canvas
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.playback import Playback
from rirl.app.ui.scene import Target
from rirl.app.ui.theme import PADDING
from rirl.human.watch.state import Flag
from rirl.human.watch.tracks import Track

COLOURS = (theme.AGENT, theme.TEACHER)
POINTS = 120
"""On a line, at most, so that a long game draws as fast as a short one."""


def span(playback: Playback) -> int:
    return max(playback.last - playback.first, 20 * playback.frame_rate)


def scrubber(box: Box, playback: Playback) -> Target:
    def scrub(point: Point) -> None:
        share = (point[0] - box.x - PADDING) / (box.width - 2 * PADDING)
        playback.seek(playback.first + round(share * span(playback)))

    return Target(box, scrub, drags=True)


class Chart:
    """Frames across, and zero on a line."""

    def __init__(self, canvas: Canvas, box: Box, heading: str, playback: Playback) -> None:
        self.canvas, self.room = canvas, widgets.card(canvas, box, heading).inset(0, 4)
        self.heading = widgets.card_layout(box)[0]
        self._first, self._span = playback.first, span(playback)
        self.rule(playback.frame, theme.MUTED)

    def x(self, frame: float) -> float:
        return self.room.at(max(0, frame - self._first) / self._span, 0)[0]

    def rule(self, frame: int, colour: theme.Colour) -> None:
        self.canvas.line([(self.x(frame), self.room.y), (self.x(frame), self.room.bottom)], colour)

    def lines(self, *series: tuple[Sequence[Point], theme.Colour]) -> None:
        heights = [0, *(y for points, _ in series for _, y in points)]
        high = max(*heights, 1)
        reach = high - min(heights)
        zero = self.room.at(0, high / reach)[1]
        self.canvas.line([(self.room.x, zero), (self.room.right, zero)], theme.RAISED)
        for points, colour in series:
            path = [(self.x(x), self.room.at(0, (high - y) / reach)[1]) for x, y in points]
            if len(path) > 1:
                self.canvas.line(path, colour, 2)


def score_line(deck: Deck) -> list[Point]:
    totals = list(accumulate(reward for _, reward in deck.rewards))
    points: list[Point] = [(0, 0)]
    stride = 1 + len(totals) // POINTS
    for (frame, _), total in zip(deck.rewards[::stride], totals[::stride], strict=True):
        points += [(frame, points[-1][1]), (frame, total)]
    return [*points, (deck.length, points[-1][1])]


def mark_attacks(chart: Chart, track: Track) -> None:
    canvas = chart.canvas
    stride, room = 1 + len(track.moments) // POINTS, chart.room
    for n in range(0, len(track.moments), stride):
        if track.attacks[n].strength:
            left = chart.x(track.moments[n].frame)
            right = chart.x(track.moments[min(n + stride, len(track.moments) - 1)].frame)
            canvas.panel(Box(left, room.bottom + 5, right - left + 1, 3), theme.BAD, radius=0)
    if any(attack.strength for attack in track.attacks[::stride]):
        canvas.text("— attack on", chart.heading, theme.SMALL.coloured(theme.BAD), CENTRE)


def draw_scores(
    canvas: Canvas,
    box: Box,
    playback: Playback,
    decks: Sequence[Deck],
    track: Track | None,
    flags: Sequence[Flag],
) -> None:
    chart = Chart(canvas, box, "Score over time", playback)
    state = playback.clock() + ("" if playback.playing else "  ·  paused")
    canvas.text(state, chart.heading, theme.SMALL, RIGHT)
    room = chart.room
    if track:
        mark_attacks(chart, track)
    for flag in flags:
        if flag.frame <= playback.last:
            x = chart.x(flag.frame)
            chart.rule(flag.frame, theme.RAISED)
            canvas.polygon([(x, room.y), (x + 9, room.y + 4), (x, room.y + 8)], theme.WARNING)
    chart.lines(*zip(map(score_line, decks), COLOURS, strict=True))
    for flag in flags:
        if flag.note and abs(flag.frame - playback.frame) < 3 * playback.frame_rate:
            canvas.text(flag.note, room.cut_top(18)[0].inset(16, 0), theme.Style(14), CENTRE)
            break
