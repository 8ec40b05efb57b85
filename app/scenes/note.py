"""A line of text, typed over another screen."""

import time
from collections.abc import Callable

import pygame

from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.layout import Box
from rirl.app.ui.scene import Command, Scene
from rirl.app.ui.window import Window
from rirl.human.events import NOTE_LENGTH
from rirl.human.recorder import SAVE_SECONDS

EDITING_KEYS = ("enter", "backspace", "escape")


class NoteScene(Scene):
    title = "Note"

    def __init__(
        self, window: Window, under: Scene, text: str, save: Callable[[str], object]
    ) -> None:
        self._window, self._under, self._save = window, under, save
        self.text, self._saved = text, text
        self._due = 0.0
        pygame.key.start_text_input()

    def commands(self) -> list[Command]:
        return [
            Command(("enter", "escape", "pad a", "pad b"), "Done", self._window.back),
            Command(("backspace",), "Erase", self._erase, repeats=True),
        ]

    def claim(self, key: str) -> bool:
        return key not in EDITING_KEYS and not key.startswith("pad ")

    def type(self, text: str) -> None:
        self.text = (self.text + text)[:NOTE_LENGTH]

    def update(self) -> None:
        if time.monotonic() > self._due:  # a crash loses no more of a note than of play
            self._keep()

    def close(self) -> None:
        self._keep()
        pygame.key.stop_text_input()

    def _keep(self) -> None:
        if self.text != self._saved:
            self._save(self.text)
            self._saved, self._due = self.text, time.monotonic() + SAVE_SECONDS

    def draw(self, canvas: Canvas, area: Box) -> None:
        self._under.draw(canvas, area)
        canvas.veil(area.inset(-4))
        height = canvas.height_of(f"{self.text}|", 720 - 2 * theme.PADDING, theme.LARGE)
        room = widgets.card(canvas, area.centred(720, max(140, height + 60)), "What happened here?")
        canvas.paragraph(f"{self.text}|", room, theme.LARGE)

    def _erase(self) -> None:
        self.text = self.text[:-1]
