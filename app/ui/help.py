"""The help sheet. Its commands can be run from it, so a mouse or a gamepad reaches them all."""

from collections.abc import Sequence

from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import RIGHT, Canvas
from rirl.app.ui.controls import cap
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.scene import Command, Scene

WIDTH, SIDES, ROW = 980, 32, 34
MOVES = {"down": 1, "pad down": 1, "up": -1, "pad up": -1}


class HelpSheet:
    def __init__(self, scene: Scene, commands: Sequence[Command]) -> None:
        self._title, self._text, self._commands = scene.title, scene.help, commands
        self._selected: int | None = None

    @property
    def selected(self) -> Command | None:
        return None if self._selected is None else self._commands[self._selected]

    def move(self, key: str) -> bool:
        """Whether `key` moved the selection."""
        if key in MOVES:
            first = 0 if self._selected is None else self._selected + MOVES[key]
            self._selected = first % len(self._commands)
        return key in MOVES

    def point(self, canvas: Canvas, point: Point) -> None:
        cells = self._layout(canvas)[3]
        self._selected = next((n for n, cell in enumerate(cells) if cell.holds(point)), None)

    def draw(self, canvas: Canvas) -> None:
        sheet, heading, words, cells = self._layout(canvas)
        canvas.veil(canvas.box, 190)
        canvas.panel(sheet)
        canvas.text(f"Help: {self._title}", heading, theme.TITLE)
        hint = "Click or choose a line to do it. Other keys close this."
        canvas.text(hint, heading, theme.SMALL, RIGHT)
        canvas.paragraph(self._text, words)
        for command, cell in zip(self._commands, cells, strict=True):
            if command is self.selected:
                canvas.panel(cell.inset(-8, 0), theme.AGENT_DIM, radius=6)
            key, label = cell.cut_left(76)
            widgets.keycap(canvas, command.cap(pad=False), key)
            canvas.text(command.label, label)
            for button in [key for key in command.keys if key.startswith("pad ")][:1]:
                name = cap(button) if cap(button).isascii() else button.removeprefix("pad ")
                canvas.text(f"gamepad {name}", label, theme.SMALL, RIGHT)

    def _layout(self, canvas: Canvas) -> tuple[Box, Box, Box, list[Box]]:
        rows = (len(self._commands) + 1) // 2
        height = 124 + canvas.height_of(self._text, WIDTH - 2 * SIDES) + ROW * rows
        sheet = canvas.box.centred(WIDTH, height)
        heading, rest = sheet.inset(SIDES, theme.MARGIN).cut_top(36)
        words, table = rest.cut_bottom(ROW * rows)
        cells = [cell for column in table.columns(2, gap=40) for cell in column.rows(rows, gap=0)]
        return sheet, heading, words, cells[: len(self._commands)]
