"""The teacher walks on from the flagged step of a grid, one key a step."""

from functools import partial

from rirl.agents.specs.plans import WalkOffer
from rirl.agents.specs.tapes import DOWN, LEFT, NOOP, RIGHT, UP, Stretch
from rirl.agents.worlds.terrain import terrain_of
from rirl.app.scenes.teach.desk import Desk, single_layout
from rirl.app.scenes.teach.stage import Stage
from rirl.app.ui import garden, theme, widgets
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.scene import Command, Target

STEPS = {"up": UP, "down": DOWN, "left": LEFT, "right": RIGHT}


class Walking(Stage):
    help = (
        "Walk to the goal with the arrow keys, or by clicking the way to go. There is no clock. "
        "On ice a step may go sideways; you have the same luck as the agent had. If you would "
        "rather stay somewhere for good, stop there. Nothing is learned until you keep your walk."
    )

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._attempt = desk.teaching.attempt
        offer = self._attempt.offer
        assert isinstance(offer, WalkOffer)
        self._terrain = terrain_of(offer.board, offer.luck)
        self._flag = self._attempt.flag or 0

    @property
    def inputs(self) -> bytes:
        return self._attempt.demonstration().inputs

    def answers(self) -> list[Command]:
        steps = [
            Command((name, f"pad {name}"), name.title(), partial(self.step, action), repeats=True)
            for name, action in STEPS.items()
        ]
        return [
            *steps,
            Command(("backspace", "pad lb"), "Step back", self._step_back, repeats=True),
            Command(("enter", "pad a"), "Stay here", self.stop),
            Command(("escape", "pad b"), "Discard", self.teaching.discard),
        ]

    def targets(self, area: Box) -> list[Target]:
        picture = single_layout(area)[1]
        return [Target(picture, partial(self._towards, picture))]

    def step(self, action: int) -> None:
        if not self._terrain.ended(self.inputs):
            self.teaching.play(Stretch(len(self.inputs), ((action, 1),), (), ()))
        if self._terrain.ended(self.inputs):
            self.teaching.show()

    def stop(self) -> None:
        if len(self.inputs) == self._flag:
            self.teaching.play(Stretch(self._flag, ((NOOP, 1),), (), ()))
        self.teaching.show()

    def draw(self, canvas: Canvas, area: Box) -> None:
        brief, picture, bar, side = single_layout(area)
        self.desk.draw_brief(canvas, brief, self._attempt.offer)
        frame = garden.draw_map(canvas, picture, self._terrain, self.desk.heat_map())
        tiles, player = self._terrain.visited(self.inputs), self.desk.demonstrator
        garden.draw_walk(canvas, frame, self._terrain, tiles, len(tiles), theme.TEACHER)
        widgets.corner_label(canvas, garden.labelled_part(frame), player, theme.TEACHER)
        canvas.panel(bar)
        step = f"Step {len(tiles) - 1} of at most {len(self._terrain.luck)}."
        words = f"{step} Walk to the house, or stop where you want to stay."
        canvas.text(words, bar.inset(20, 0), theme.QUIET)
        self.desk.belief.draw(canvas, side)

    def _step_back(self) -> None:
        if len(self.inputs) > self._flag:
            self.teaching.play(Stretch(len(self.inputs) - 1, (), (), ()))
        elif self._flag:
            self.teaching.flag(self._flag - 1)

    def _towards(self, picture: Box, point: Point) -> None:
        frame = garden.map_frame(self.desk.window.canvas, picture, self._terrain)
        here = self._terrain.visited(self.inputs)[-1]
        x, y = garden.tile_box(frame, self._terrain, here).at(0.5, 0.5)
        across, down = point[0] - x, point[1] - y
        if abs(across) > abs(down):
            self.step(RIGHT if across > 0 else LEFT)
        else:
            self.step(DOWN if down > 0 else UP)
