"""The agent's plan and its other plans, all playing at once."""

from functools import partial

from rirl.app.scenes.teach.brief import BRIEF_HEIGHT
from rirl.app.scenes.teach.changes import change_rows, draw_changes, draw_row
from rirl.app.scenes.teach.desk import Desk
from rirl.app.scenes.teach.stage import Stage
from rirl.app.ui import theme, timeline
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.playback import Playback
from rirl.app.ui.scene import Command, Target
from rirl.human.teach.comparison import changes, totals

ROWS_HEIGHT = 170
"""The least room under a card's picture."""


class Picking(Stage):
    help = (
        "The agent's plan is on the left. The others are plans that it would choose if you cared "
        "more, or less, about one feature. Under each is how it differs from the agent's, whose "
        "path is the thin blue line. Pick the best of them. You then see it next to the agent's "
        "before anything is learned."
    )
    playback: Playback

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._offer = desk.teaching.attempt.played_offer
        self._numbers = [0, *desk.alternatives()]
        self._plans = [self._offer.plans[number] for number in self._numbers]
        self.playback = desk.playback(self._offer, self._plans)
        self.picking = True
        self._selected = 1

    def answers(self) -> list[Command]:
        label = f"Pick plan {self._selected}" if self._selected else "Back to the agent's plan"
        return [
            Command(("enter", "pad a"), label, partial(self._pick, self._selected)),
            Command(
                ("right", "down", "tab", "pad right", "pad down"), "Next", partial(self._move, 1)
            ),
            Command(("left", "up", "pad left", "pad up"), "Previous", partial(self._move, -1)),
            Command(("escape", "b", "pad b"), "None of these", partial(self._pick, 0)),
            *(
                Command((str(n),), f"Pick plan {n}", partial(self._pick, n), in_footer=False)
                for n in range(1, len(self._plans))
            ),
        ]

    def commands(self) -> list[Command]:
        """The cards are in a row, so left and right go from one to the next."""
        return [x for x in super().commands() if x.keys[0] not in ("left", "right")]

    def targets(self, area: Box) -> list[Target]:
        _, cards, bar = self._layout(area)
        return [timeline.scrubber(bar, self.playback)] + [
            Target(card, partial(self._click, n), hover=partial(self._select, n))
            for n, card in enumerate(cards)
        ]

    def draw(self, canvas: Canvas, area: Box) -> None:
        brief, cards, bar = self._layout(area)
        self.desk.draw_brief(canvas, brief, self._offer)
        for n, card in enumerate(cards):
            self._draw_card(canvas, card, n)
        timeline.draw_timeline(canvas, bar, self.playback, self._plans[self._selected].marks)

    def _draw_card(self, canvas: Canvas, card: Box, n: int) -> None:
        colour, features = theme.TEACHER if n else theme.AGENT, self.desk.features
        if n == self._selected:
            canvas.panel(card.inset(-2), colour, theme.RADIUS + 2)
        canvas.panel(card)
        room = card.inset(8)
        picture, words = room.cut_top(min(room.width * 0.82, room.height - ROWS_HEIGHT), gap=4)
        self.playback.draw(canvas, picture, str(n) if n else "AGENT'S", colour, n)
        heading, words = words.inset(2, 0).cut_top(22, gap=0)
        canvas.text("AGAINST THE AGENT'S" if n else "THE AGENT'S PLAN", heading, theme.LABEL)
        if n:
            draw_changes(canvas, words, changes(features, self._plans[0], self._plans[n]))
            return
        amounts = totals(features, self._plans[0])
        for (name, amount), row in zip(amounts, change_rows(words, len(amounts)), strict=True):
            draw_row(canvas, row, name, amount, colour)

    def _select(self, n: int) -> None:
        self._selected = n

    def _move(self, step: int) -> None:
        self._select((self._selected + step) % len(self._plans))

    def _click(self, n: int, _: Point) -> None:
        self._pick(n)

    def _pick(self, n: int) -> None:
        if n:
            self.teaching.pick(self._numbers[n])
        else:
            self.picking = False

    def _layout(self, area: Box) -> tuple[Box, list[Box], Box]:
        brief, rest = area.cut_top(BRIEF_HEIGHT)
        cards, bar = rest.cut_bottom(timeline.HEIGHT)
        return brief, cards.columns(len(self._plans), gap=8), bar
