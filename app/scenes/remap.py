"""Choosing a key for each switch of the joystick."""

from rirl.agents.specs.joystick import SWITCHES
from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import CENTRE, Canvas
from rirl.app.ui.controls import cap
from rirl.app.ui.layout import Box
from rirl.app.ui.scene import Command, Scene
from rirl.app.ui.window import Window

RESERVED = ("escape", "backspace", "delete", "enter", "p", "?", "f1", "f11")


class RemapScene(Scene):
    title = "Keys"
    help = (
        "Press the key you want for each direction and for fire, in turn. They hold in every "
        "game, and while you play they come before any command on the same key."
    )

    def __init__(self, window: Window) -> None:
        self._window = window
        self._chosen: dict[str, str] = {}

    def commands(self) -> list[Command]:
        return [
            Command(("backspace", "pad x"), "Use arrows and Space", lambda: self._save({})),
            Command(("escape", "pad b"), "Cancel", self._window.back),
        ]

    def claim(self, key: str) -> bool:
        if key in ("escape", "backspace", "?", "f1", "f11") or key.startswith("pad "):
            return False
        if key in RESERVED or key in self._chosen.values():
            self._window.say(f"{cap(key)} is taken. Press another key.", theme.TEACHER)
            return True
        self._chosen[SWITCHES[len(self._chosen)]] = key
        if len(self._chosen) == len(SWITCHES):
            self._save(self._chosen)
        return True

    def draw(self, canvas: Canvas, area: Box) -> None:
        sheet = area.centred(460, 400)
        canvas.panel(sheet)
        heading, rest = sheet.inset(32, 24).cut_top(56)
        wanted = SWITCHES[len(self._chosen)]
        canvas.text(f"Press the key for {wanted}", heading, theme.TITLE, CENTRE)
        for switch, row in zip(SWITCHES, rest.rows(len(SWITCHES), gap=4), strict=True):
            if switch == wanted:
                canvas.panel(row, theme.AGENT_DIM)
            name, key = row.inset(theme.PADDING, 0).columns(2)
            canvas.text(switch.title(), name, theme.LARGE)
            chosen = self._chosen.get(switch, self._window.controls.key_for(switch))
            widgets.keycap(canvas, cap(chosen), key)

    def _save(self, keys: dict[str, str]) -> None:
        self._window.preferences.keys = keys
        self._window.preferences.save()
        self._window.back()
