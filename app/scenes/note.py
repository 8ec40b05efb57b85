"""A note, typed over another screen."""

from collections.abc import Callable

import pygame

from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.layout import Box
from rirl.app.ui.scene import Command, Scene, Target
from rirl.app.ui.typing import Typing
from rirl.app.ui.window import Window

WIDTH = 720


class NoteScene(Scene):
    def __init__(
        self,
        window: Window,
        under: Scene,
        text: str,
        save: Callable[[str], object],
        question: str = "What happened here?",
        title: str = "Note",
    ) -> None:
        self.title = title
        self._window, self._under, self._question = window, under, question
        self._typing = Typing(window, WIDTH - 2 * theme.PADDING, text, save)

    def commands(self) -> list[Command]:
        return [Command(("enter", "escape", "pad a", "pad b"), "Done", self._window.back)]

    def targets(self, area: Box) -> list[Target]:
        return [self._typing.target(widgets.card_layout(self._card(area))[1])]

    def claim(self, key: str) -> bool:
        return self._typing.claims(key)

    def handle(self, event: pygame.Event) -> None:
        self._typing.handle(event)

    def update(self) -> None:
        self._typing.update()

    def close(self) -> None:
        self._typing.close()

    def draw(self, canvas: Canvas, area: Box) -> None:
        self._under.draw(canvas, area)
        canvas.veil(area.inset(-4))
        self._typing.draw(canvas, widgets.card(canvas, self._card(area), self._question))

    def _card(self, area: Box) -> Box:
        return area.centred(WIDTH, max(140, self._typing.height + 60))
