"""One watched game on screen: two panes, their charts, and what the attack added."""

from collections.abc import Sequence

import numpy as np
import pygame

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator
from rirl.agents.atari.starts import FRAME_SKIP, Purpose, Start
from rirl.agents.specs.attacks import AttackSpec
from rirl.agents.specs.steps import LiveStep, StepRecord
from rirl.app.scenes.watch import charts
from rirl.app.scenes.watch.arsenal import Arsenal
from rirl.app.scenes.watch.glimpses import Glimpses
from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import CENTRE, RIGHT, Canvas
from rirl.app.ui.controls import switches_of
from rirl.app.ui.films import TapeFilm
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.playback import Playback
from rirl.app.ui.scene import Command, Target
from rirl.app.ui.window import Window
from rirl.human.watch.state import WatchState

METHODS = {"dqn": "DQN", "bc": "cloned", "outside": ""}
FLIP_SHOWS = 3
"""Steps for which a flipped action stays on screen."""


def layout(area: Box, chart_count: int = 2) -> tuple[list[Box], list[Box], Box]:
    """The panes, the charts under them, and the side panel."""
    main, side = area.cut_right(296)
    panes, below = main.cut_bottom(190)
    return panes.columns(2), below.columns(chart_count), side


def grey(levels: bytes) -> pygame.Surface:
    return pygame.image.frombuffer(np.frombuffer(levels, np.uint8).repeat(3).data, (84, 84), "RGB")


class Board:
    def __init__(
        self,
        window: Window,
        viewing: WatchState,
        emulators: Sequence[Emulator],
        glimpses: Glimpses,
    ) -> None:
        self._viewing, self._number, self._glimpses = viewing, len(viewing.games), glimpses
        self._blind = window.blind
        self.tracks, begun = viewing.tracks, viewing.games[-1]
        self.start = Start(Purpose.CORRECTION, viewing.setup.seed, begun.start)
        self.decks = [Deck.holding(t.tape, e) for t, e in zip(self.tracks, emulators, strict=True)]
        films = [TapeFilm(deck) for deck in self.decks]
        self.playback = Playback(window, films, begun.opening.end, loop=False)
        self.focus, self.agents_view = 1, False
        """The pane that flags, takeovers and the side panel are about."""
        self._actions = [
            "+".join(switches_of(viewing.setup.cartridge.game, [action])) or "none"
            for action in emulators[0].actions
        ]

    def now(self, pane: int) -> tuple[StepRecord, AttackSpec] | None:
        """The step on screen, unless a person played it."""
        track, frame = self.tracks[pane], min(self.playback.frame, self.tracks[pane].end)
        index = track.index_at(frame)
        if index is None or frame - track.moments[index].frame > 4 * FRAME_SKIP:
            return None
        return track.moments[index], track.attacks[index]

    def commands(self) -> list[Command]:
        playback, view = self.playback, "True screen" if self.agents_view else "Agent's view"

        def jump(frames: int) -> None:
            playback.seek(playback.frame + frames)

        return [
            Command(("v", "pad rs"), view, self._switch_view),
            Command(("tab",), "Other pane", self._switch_focus, False),
            Command(("left", "pad left"), "A step back", lambda: jump(-FRAME_SKIP), False, True),
            Command(
                ("backspace", "pad lb"), "Rewind", lambda: jump(-playback.frame_rate), False, True
            ),
            *playback.commands()[3:],
        ]

    def targets(self, area: Box) -> list[Target]:
        panes, below, _ = layout(area, 2 - self._blind)

        def focus(point: Point) -> None:
            self.focus = int(panes[1].holds(point))

        scrubbers = [charts.scrubber(box, self.playback) for box in below]
        return [*(Target(pane, focus) for pane in panes), *scrubbers]

    def fetch_glimpses(self, arsenal: Arsenal) -> None:
        for pane, deck in enumerate(self.decks):
            if (now := self.now(pane)) and (attack := arsenal.find(now[1])):
                self._glimpses.fetch(pane, now[0], attack, self.start, deck.inputs)

    def draw(self, canvas: Canvas, area: Box) -> None:
        panes, below, _ = layout(area, 2 - self._blind)
        for pane, box in enumerate(panes):
            self._draw_pane(canvas, box, pane)
        flags = [flag for flag in self._viewing.flags if flag.game == self._number]
        track = None if self._blind else self.tracks[self.focus]
        charts.draw_scores(canvas, below[0], self.playback, self.decks, track, flags)
        if track:
            charts.draw_prediction(canvas, below[1], self.playback, self.decks, track, self.focus)

    def draw_change(self, canvas: Canvas, box: Box) -> None:
        top, rest = box.cut_top(24, gap=4)
        room, caption = rest.cut_bottom(18, gap=4)
        canvas.text("What is added, amplified", top, theme.Style(15))
        sight, square = self._sight(self.focus), room.fitted(1)
        if sight and sight.change:
            canvas.picture(grey(sight.change), square)
            canvas.text(f"2-norm after clipping: {sight.moment.norm:.3g}", caption, theme.SMALL)
            return
        canvas.panel(square, theme.BACKGROUND, radius=0)
        now = self.now(self.focus)
        absent = "Its policy or attack is not at hand"
        words = "Pause to see it" if self.playback.playing else absent
        words = words if now and now[0].norm else "No pixel is changed"
        canvas.text(words, square, theme.SMALL, CENTRE)

    def _sight(self, pane: int) -> LiveStep | None:
        return self._glimpses.of(pane, now[0]) if (now := self.now(pane)) else None

    def _switch_view(self) -> None:
        self.agents_view = not self.agents_view

    def _switch_focus(self) -> None:
        self.focus = 1 - self.focus

    def _draw_pane(self, canvas: Canvas, box: Box, pane: int) -> None:
        seats, colour, frame = self._viewing.setup.seats, charts.COLOURS[pane], self.playback.frame
        if pane == self.focus:
            canvas.panel(box.inset(-2), colour, radius=theme.RADIUS + 2)
        about = METHODS.get(seats[pane].method, "inverse Q")
        if not seats[0].attacked:
            about = "attacked" if pane else "clean"
        heading = "  ·  ".join(filter(None, (seats[pane].name, about)))
        if self._blind:
            heading = f"Agent {'AB'[pane]}"
        room, below = widgets.card(canvas, box, "").cut_bottom(84, gap=10)
        line = widgets.card_layout(box)[0]
        name, beside = line.cut_left(min(canvas.width_of(heading, theme.HEADING), 0.7 * line.width))
        canvas.text(heading, name, theme.HEADING.coloured(colour))
        if self.agents_view and (sight := self._sight(pane)):
            picture = widgets.screen(canvas, room, grey(sight.seen))
        else:
            picture = self.playback.draw(canvas, room, film=pane)
        track = self.tracks[pane]
        if track.over and frame >= track.end:
            widgets.banner(canvas, picture, "Game over")
        elif not self._blind:
            canvas.text(self._flip(pane), beside, theme.KEY.coloured(theme.BAD), RIGHT)
        score, bars = below.cut_left(104)
        number, word = score.cut_bottom(20, gap=0)
        canvas.text(f"{self.decks[pane].score_at(frame):,}", number, theme.FIGURE)
        canvas.text("score", word, theme.SMALL)
        if not self._blind and (now := self.now(pane)):
            self._draw_values(canvas, bars, now[0], colour)

    def _flip(self, pane: int) -> str:
        track = self.tracks[pane]
        if (index := track.index_at(self.playback.frame)) is None or not self.now(pane):
            return ""
        shows = FLIP_SHOWS if self.playback.playing else 1
        for moment in reversed(track.moments[max(0, index + 1 - shows) : index + 1]):
            if moment.taken != moment.meant:
                return f"FLIPPED: {self._actions[moment.meant]} to {self._actions[moment.taken]}"
        return ""

    def _draw_values(
        self, canvas: Canvas, box: Box, moment: StepRecord, colour: theme.Colour
    ) -> None:
        room, names = box.cut_bottom(20, gap=0)
        count, low, high = len(moment.scores), min(moment.scores), max(moment.scores)
        gap = 10 if count <= 6 else 3
        for n, column in enumerate(room.columns(count, gap)):
            share = 0.1 + 0.9 * (moment.scores[n] - low) / (high - low or 1)
            tint = theme.MUTED if n == moment.meant else theme.RAISED
            if n == moment.taken:
                tint = colour if n == moment.meant else theme.BAD
            canvas.panel(column.cut_bottom(share * column.height, gap=0)[1], tint, radius=3)
        if count > 6:
            canvas.text(self._actions[moment.taken], names, theme.SMALL, RIGHT)
            return
        for name, column in zip(self._actions, names.columns(count, gap), strict=True):
            short = name.replace("+fire", "+f").replace("down+", "dn+")
            canvas.text(short, column.inset(-4, 0), theme.Style(12, theme.MUTED), CENTRE)
