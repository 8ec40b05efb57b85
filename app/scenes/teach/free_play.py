"""The taught agent plays a whole game. The worker plans a little ahead of the picture."""

import numpy as np

from rirl.agents.atari.emulator import cartridge
from rirl.agents.specs.tapes import Stretch, Tape
from rirl.agents.specs.worlds import Errand, Vector, World
from rirl.app.scenes.teach.planned_game import PlannedGame
from rirl.app.ui import theme, timeline, widgets
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.films import TapeFilm
from rirl.app.ui.layout import Box
from rirl.app.ui.playback import Playback
from rirl.app.ui.scene import Command, Scene, Target
from rirl.app.ui.window import Window


class FreePlay(Scene):
    title = "Let it play"
    help = (
        "The agent plays a whole game on the reward that it has learned. It plans a few seconds, "
        "plays the first part of that, and plans again. You can add a task's reward, which "
        "starts the game afresh."
    )

    def __init__(self, window: Window, world: World, estimate: Vector, errand: int = 0) -> None:
        self._window, self._world, self._estimate, self._choice = window, world, estimate, errand
        unpaid = Errand("None: the learned reward alone.", (0.0,) * len(estimate))
        errands = unpaid, *world.errands
        self._errand = errands[errand % len(errands)]
        weights = tuple(np.add(estimate, self._errand.reward).tolist())
        blank = Tape(cartridge(world.key), Stretch(0, (), (), ()))
        self.game = PlannedGame(window.worker, world, weights, blank)
        self.playback = Playback(window, [TapeFilm(self.game.deck)], 0, loop=False)

    @property
    def subtitle(self) -> str:
        return self._world.title

    def commands(self) -> list[Command]:
        return [
            *self.playback.commands(),
            Command(("tab", "pad x"), "Another task", self._next_errand),
            Command(("escape", "pad b"), "Back", self._window.back),
        ]

    def targets(self, area: Box) -> list[Target]:
        return [timeline.scrubber(timeline.player_layout(area)[1], self.playback)]

    def update(self) -> None:
        self.game.keep_ahead_of(self.playback.frame)
        self.playback.update(waiting=self.game.lacks(self.playback.frame))

    def pause(self) -> None:
        self.playback.playing = False

    def draw(self, canvas: Canvas, area: Box) -> None:
        picture, bar, side = timeline.player_layout(area)
        frame = self.playback.draw(canvas, picture)
        if self.game.over and self.playback.frame == self.playback.last:
            widgets.banner(canvas, frame, "Game over")
        timeline.draw_timeline(canvas, bar, self.playback)
        score, rest = side.cut_top(112)
        points = self.game.deck.score_at(self.playback.frame)
        canvas.text(f"{points:,}", widgets.card(canvas, score, "Score"), theme.FIGURE)
        task, weights = rest.cut_top(112)
        canvas.paragraph(self._errand.brief, widgets.card(canvas, task, "Task"))
        lines = [
            (f.name, f"{w:+.2f}") for f, w in zip(self._world.features, self._estimate, strict=True)
        ]
        widgets.pairs(canvas, widgets.card(canvas, weights, "What it learned"), lines, theme.AGENT)

    def _next_errand(self) -> None:
        self._window.replace(FreePlay(self._window, self._world, self._estimate, self._choice + 1))
