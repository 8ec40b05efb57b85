"""A note, typed over another screen."""

from collections.abc import Callable

from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.layout import Box
from rirl.app.ui.scene import Command, Scene
from rirl.app.ui.typing import Typing
from rirl.app.ui.window import Window

WIDTH = 720


class NoteScene(Scene):
    title = "Note"

    def __init__(
        self, window: Window, under: Scene, text: str, save: Callable[[str], object]
    ) -> None:
        self._window, self._under, self._typing = window, under, Typing(text, save)

    def commands(self) -> list[Command]:
        done = Command(("enter", "escape", "pad a", "pad b"), "Done", self._window.back)
        return [done, self._typing.erase]

    def claim(self, key: str) -> bool:
        return self._typing.claims(key)

    def type(self, text: str) -> None:
        self._typing.add(text)

    def update(self) -> None:
        self._typing.update()

    def close(self) -> None:
        self._typing.close()

    def draw(self, canvas: Canvas, area: Box) -> None:
        self._under.draw(canvas, area)
        canvas.veil(area.inset(-4))
        height = canvas.height_of(self._typing.shown, WIDTH - 2 * theme.PADDING, theme.LARGE)
        box = area.centred(WIDTH, max(140, height + 60))
        room = widgets.card(canvas, box, "What happened here?")
        canvas.paragraph(self._typing.shown, room, theme.LARGE)
