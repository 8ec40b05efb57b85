"""A line of text that a person types, saved as it grows."""

import time
from collections.abc import Callable

import pygame

from rirl.app.ui.scene import Command
from rirl.human.events import NOTE_LENGTH
from rirl.human.recorder import SAVE_SECONDS


class Typing:
    def __init__(self, text: str, save: Callable[[str], object]) -> None:
        self.text, self._saved, self._save, self._due = text, text, save, 0.0
        self.erase = Command(("backspace",), "Erase", self._erase, False, repeats=True)
        pygame.key.start_text_input()

    @property
    def shown(self) -> str:
        return f"{self.text}|"

    def claims(self, key: str) -> bool:
        """Whether the key makes text, and so must run no command."""
        return len(key) == 1 or key == "space"

    def add(self, text: str) -> None:
        self.text = (self.text + text)[:NOTE_LENGTH]

    def update(self) -> None:
        if time.monotonic() > self._due:
            self.keep()

    def keep(self) -> None:
        if self.text != self._saved:
            self._due = time.monotonic() + SAVE_SECONDS
            self._save(self.text)
            self._saved = self.text

    def close(self) -> None:
        self.keep()
        pygame.key.stop_text_input()

    def _erase(self) -> None:
        self.text = self.text[:-1]
