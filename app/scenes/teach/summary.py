"""The end of a session: the agent before and after, on a task that it was never taught."""

from rirl.agents.specs.plans import PlayedOffer
from rirl.app.scenes.teach.compare import SideBySide, draw_differences
from rirl.app.scenes.teach.desk import BRIEF_HEIGHT, SIDE_WIDTH, Desk
from rirl.app.scenes.teach.stage import Stage
from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.layout import Box
from rirl.app.ui.scene import Command, Target

MORE_TASKS = 10


class Summary(Stage):
    help = (
        "A new task, planned twice: with the task reward alone, and with what the agent has "
        "learned as well. If you played a role, the triangles show its true weights. "
        "Export writes the whole session as JSON lines and as CSV tables."
    )

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        assert desk.lesson.summary is not None
        before, after = desk.lesson.summary.before, desk.lesson.summary.after
        assert isinstance(before, PlayedOffer)
        assert isinstance(after, PlayedOffer)
        self._offer, self._plans = after, (before.proposal, after.proposal)
        labels = "BEFORE TEACHING", "AFTER TEACHING"
        self._pair = SideBySide(desk, self._offer, self._plans, labels)
        self.playback = self._pair.playback

    def answers(self) -> list[Command]:
        return self.undo(in_footer=False)

    def commands(self) -> list[Command]:
        more = Command(("t", "pad x"), f"Teach {MORE_TASKS} more", self._more)
        return [more, *super().commands(), self.desk.belief.command()]

    def targets(self, area: Box) -> list[Target]:
        _, panes, _, side = self._layout(area)
        return [*self._pair.targets(panes), self.desk.belief.target(side)]

    def draw(self, canvas: Canvas, area: Box) -> None:
        brief, panes, words, side = self._layout(area)
        self.desk.draw_brief(canvas, brief, self._offer)
        self._pair.draw(canvas, panes)
        room = widgets.card(canvas, words, "What teaching changed on this new task")
        draw_differences(canvas, room, self.desk.features, self._plans, columns=2)
        self.desk.belief.draw(canvas, side)

    def _more(self) -> None:
        self.teaching.resize(self.desk.lesson.tasks + MORE_TASKS)

    def _layout(self, area: Box) -> tuple[Box, Box, Box, Box]:
        main, side = area.cut_right(SIDE_WIDTH, gap=20)
        brief, rest = main.cut_top(BRIEF_HEIGHT)
        height = min(rest.height - 160, main.width * 3 / 8 + 76 + theme.GAP)
        return brief, *rest.cut_top(height), side
