"""A short guide, shown before a person first teaches."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from rirl.app.scenes.preview import Preview
from rirl.app.ui import plots, theme, widgets
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.layout import Box
from rirl.app.ui.scene import Command, Scene
from rirl.app.ui.window import Window


@dataclass(frozen=True)
class Page:
    heading: str
    text: str
    keys: tuple[tuple[str, str], ...] = ()


PAGES = (
    Page(
        "The agent knows the task, but not you",
        "In Freeway it steers the left chicken. Each task tells it what pays this time. "
        "It does not know what you care about besides, such as staying clear of cars.\n\n"
        "You can play a role, or be yourself.",
    ),
    Page(
        "Judge each plan",
        "You watch a plan of a few seconds. Would you have done about as well?",
        (("Enter", "Yes, that's fine"), ("N", "Not sure: it learns nothing"), ("U", "Undo")),
    ),
    Page(
        "When it errs, show it",
        "Move to just before the mistake and take over. You then compare both plans, and keep "
        "yours only if it is better.",
        (
            ("← →", "Find the moment"),
            ("F", "Flag it, and play on after a countdown"),
            ("↑ ↓", "Steer"),
            ("B", "Or pick one of its other plans"),
        ),
    ),
    Page(
        "Watch it work you out",
        "Each bar is what the agent still thinks possible, and each answer narrows it. "
        "One slip does no lasting harm.\n\nEverything is saved as you go.",
        (("?", "Help, on every screen"),),
    ),
)
EXAMPLE_NAMES = ("Progress", "Being hit", "Close calls", "Backing up")
EXAMPLE_WEIGHTS = np.array([0.3, -0.8, -0.6, 0.1])


class Guide(Scene):
    title = "How teaching works"
    help = "Four short pages. The home screen has them too, whenever you want them again."

    def __init__(self, window: Window, then: Callable[[], object] = lambda: None) -> None:
        self._window, self._then = window, then
        self._page = self._frames = 0
        self._preview = Preview()

    @property
    def subtitle(self) -> str:
        return f"{self._page + 1} of {len(PAGES)}"

    def commands(self) -> list[Command]:
        label = "Done" if self._page == len(PAGES) - 1 else "Next"
        return [
            Command(("enter", "right", "space", "pad a"), label, partial(self._turn, 1)),
            Command(("left", "pad left"), "Back", partial(self._turn, -1)),
            Command(("escape", "pad b"), "Skip", self._finish),
        ]

    def update(self) -> None:
        self._frames += 1
        self._preview.update("freeway")

    def draw(self, canvas: Canvas, area: Box) -> None:
        page, (left, right) = PAGES[self._page], area.cut_left(500, gap=20)
        canvas.panel(left)
        room = canvas.paragraph(page.heading, left.inset(32), theme.FIGURE)
        room = canvas.paragraph(page.text, room.inset(0, 8), theme.LARGE).inset(0, 8)
        widgets.key_list(canvas, room, page.keys)
        if self._page < len(PAGES) - 1:
            self._preview.draw(canvas, right)
            return
        doubt = 1 - 0.85 * min(1, self._frames % 300 / 200)
        bars = (1 - doubt) * EXAMPLE_WEIGHTS + np.outer([-1, 0, 1], np.full(4, 0.9 * doubt))
        room = widgets.card(canvas, right.centred(right.width, 360), "An example")
        plots.weight_bars(canvas, room, EXAMPLE_NAMES, bars, None)

    def _turn(self, step: int) -> None:
        if self._page + step == len(PAGES):
            self._finish()
        else:
            self._page, self._frames = max(0, self._page + step), 0

    def _finish(self) -> None:
        self._window.preferences.guide_seen = True
        self._window.preferences.save()
        self._window.back()
        self._then()
