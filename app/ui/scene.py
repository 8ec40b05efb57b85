"""What a screen is: commands, places to click, an update and a drawing."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import pygame

from rirl.app.ui.canvas import Canvas
from rirl.app.ui.controls import cap
from rirl.app.ui.layout import Box, Point
from rirl.human.store.log import SessionLog


@dataclass(frozen=True)
class Command:
    """Listed once, it answers its keys, appears in the footer and the help, and can be clicked."""

    keys: tuple[str, ...]
    """The first is the one shown, or the first that starts with `pad` on a gamepad."""
    label: str
    run: Callable[[], object]
    in_footer: bool = True
    repeats: bool = False
    """Whether it runs again and again while its key is held."""
    shown: str = ""
    """What its key cap says, if it stands for several keys."""
    expert: bool = False
    """Whether it is kept from a study's participants."""

    def cap(self, pad: bool) -> str:
        if self.shown and not pad:
            return self.shown
        return cap(next((key for key in self.keys if key.startswith("pad ") == pad), self.keys[0]))


@dataclass(frozen=True)
class Target:
    box: Box
    press: Callable[[Point], object]
    drags: bool = False
    """Whether `press` also follows the pointer until the button is released."""
    hover: Callable[[], object] | None = None


def for_experts(commands: Iterable[Command]) -> list[Command]:
    return [replace(command, expert=True) for command in commands]


class Scene:
    title = "rirl"

    @property
    def subtitle(self) -> str:
        return ""

    @property
    def status(self) -> str:
        """Shown at the top right, beside the worker's state."""
        return ""

    @property
    def help(self) -> str:
        return ""

    @property
    def log(self) -> SessionLog | None:
        """Where this screen's late frames are noted."""
        return None

    @property
    def idle(self) -> bool:
        """Whether the person can only wait, or has paused their own play. A study's clock stops."""
        return False

    @property
    def typing(self) -> bool:
        """Whether it may take `?` as text, so that the footer offers F1 for the help."""
        return type(self).handle is not Scene.handle

    def commands(self) -> list[Command]:
        return []

    def targets(self, area: Box) -> list[Target]:
        return []

    def handle(self, event: pygame.Event) -> None:
        """See each raw event, before its key is claimed or runs a command."""

    def claim(self, key: str) -> bool:
        """Take a key before any command sees it."""
        return False

    def update(self) -> None:
        """Move on by one frame."""

    def draw(self, canvas: Canvas, area: Box) -> None:
        """Changes no state."""

    def pause(self) -> None:
        """The person has looked away."""

    def uncover(self) -> None:
        """The scene above this one has closed."""

    def close(self) -> None:
        """Save, and let go of everything. If it raises, the scene stays open."""
