"""The agent's other plans, all playing at once."""

from functools import partial

from rirl.app.scenes.teach.compare import draw_differences
from rirl.app.scenes.teach.desk import BRIEF_HEIGHT, Desk
from rirl.app.scenes.teach.stage import Stage
from rirl.app.ui import theme, timeline
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.playback import Playback
from rirl.app.ui.scene import Command, Target


class Picking(Stage):
    help = (
        "These are plans that the agent would choose if you cared more, or less, about one "
        "feature. Beside each is how it differs from the proposal. Pick the best of them. You "
        "then see it next to the proposal before anything is learned."
    )
    playback: Playback

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._offer = desk.teaching.attempt.played_offer
        self._numbers = desk.alternatives()
        self._others = [self._offer.plans[number] for number in self._numbers]
        self.playback = desk.playback(self._offer, self._others)
        self.picking = True
        self._selected = 0

    def answers(self) -> list[Command]:
        return [
            Command(("enter", "pad a"), f"Pick plan {self._selected + 1}", self._confirm),
            Command(("down", "tab", "pad down"), "Next", partial(self._move, 1)),
            Command(("up", "pad up"), "Previous", partial(self._move, -1), in_footer=False),
            Command(("escape", "b", "pad b"), "None of these", self._leave),
            *(
                Command((str(n),), f"Pick plan {n}", partial(self.teaching.pick, number), False)
                for n, number in enumerate(self._numbers, 1)
            ),
        ]

    def targets(self, area: Box) -> list[Target]:
        _, cards, bar = self._layout(area)
        return [timeline.scrubber(bar, self.playback)] + [
            Target(card, partial(self._click, n), hover=partial(self._select, n))
            for n, card in enumerate(cards)
        ]

    def draw(self, canvas: Canvas, area: Box) -> None:
        brief, cards, bar = self._layout(area)
        self.desk.draw_brief(canvas, brief, self._offer)
        for n, (plan, card) in enumerate(zip(self._others, cards, strict=True)):
            if n == self._selected:
                canvas.panel(card.inset(-2), theme.TEACHER, theme.RADIUS + 2)
            canvas.panel(card)
            picture, words = card.inset(8).cut_left(card.width * 0.5, gap=theme.PADDING)
            self.playback.draw(canvas, picture, str(n + 1), theme.TEACHER, n)
            heading, words = words.cut_right(8, gap=0)[0].cut_top(32, gap=0)
            canvas.text("AGAINST THE AGENT'S PLAN", heading, theme.LABEL)
            draw_differences(canvas, words, self.desk.features, (self._offer.proposal, plan), 1)
        timeline.draw_timeline(canvas, bar, self.playback, self._others[self._selected].marks)

    def _select(self, n: int) -> None:
        self._selected = n

    def _move(self, step: int) -> None:
        self._select((self._selected + step) % len(self._others))

    def _click(self, n: int, _: Point) -> None:
        self.teaching.pick(self._numbers[n])

    def _confirm(self) -> None:
        self.teaching.pick(self._numbers[self._selected])

    def _leave(self) -> None:
        self.picking = False

    def _layout(self, area: Box) -> tuple[Box, list[Box], Box]:
        brief, rest = area.cut_top(BRIEF_HEIGHT)
        grid, bar = rest.cut_bottom(timeline.HEIGHT)
        cards = [card for row in grid.rows(2) for card in row.columns(2)]
        return brief, cards[: len(self._others)], bar
