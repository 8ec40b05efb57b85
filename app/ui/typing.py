"""A text box, saved as it is typed.

pygame_gui's entry does the editing. It has one font and one direction, so the canvas draws it.
"""

import time
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import accumulate
from typing import TYPE_CHECKING

import pygame

from rirl.app.ui import theme
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.scene import Target
from rirl.app.ui.typesetting import TextLine
from rirl.app.ui.window import REPEAT_AFTER, REPEAT_EVERY, Window
from rirl.human.events import NOTE_LENGTH
from rirl.human.store.recorder import SAVE_SECONDS

if TYPE_CHECKING:
    from pygame_gui.elements import UITextEntryLine

STYLE = theme.LARGE
BLINK = 32
"""In frames."""
SHORTCUTS = {
    pygame.KSCAN_A: pygame.K_a,
    pygame.KSCAN_C: pygame.K_c,
    pygame.KSCAN_V: pygame.K_v,
    pygame.KSCAN_X: pygame.K_x,
}
"""Where the shortcuts are on a layout with no Latin letters."""
MIRRORED = {pygame.K_LEFT: pygame.K_RIGHT, pygame.K_RIGHT: pygame.K_LEFT}
ROWS = {pygame.K_UP: -1, pygame.K_DOWN: 1}
REPEATING = (pygame.K_BACKSPACE, pygame.K_DELETE, *MIRRORED, *ROWS)

edges_of = lru_cache(maxsize=64)(TextLine.edges)


def new_entry(text: str) -> "UITextEntryLine":
    from pygame_gui import UIManager
    from pygame_gui.elements import UITextEntryLine

    entry = UITextEntryLine(pygame.Rect(0, 0, 100, 40), UIManager((100, 40)))
    entry.drawable_shape = None  # which would read the text as translation keys
    entry.is_focused = True  # `focus` would make every held key repeat, Enter too
    entry.set_text(text)
    entry.set_text_length_limit(NOTE_LENGTH)
    return entry


class Typing:
    def __init__(
        self, window: Window, width: float, text: str, save: Callable[[str], object]
    ) -> None:
        self._window, self._width, self._entry = window, width, new_entry(text)
        self._saved, self._save, self._due = text, save, 0.0
        self._held: pygame.Event | None = None
        self._anchor: int | None = None
        """Where the mouse began to select."""
        self._frames = 0
        """Since the last key or click."""
        pygame.key.start_text_input()

    @property
    def text(self) -> str:
        return self._entry.get_text()

    @property
    def height(self) -> float:
        return len(self._lines()) * STYLE.line

    def claims(self, key: str) -> bool:
        """Whether the key makes text, and so must run no command."""
        return len(key) == 1 or key == "space"

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.TEXTINPUT:
            self._insert(event.text)
        elif event.type == pygame.KEYDOWN:
            self._held, self._frames = event if event.key in REPEATING else None, 0
            self._press(event)
        elif event.type == pygame.MOUSEBUTTONDOWN:
            self._anchor = None

    def target(self, box: Box) -> Target:
        return Target(box.inset(-theme.PADDING), partial(self._point, box), drags=True)

    def update(self) -> None:
        self._frames += 1
        due = self._frames > REPEAT_AFTER and self._frames % REPEAT_EVERY == 0
        if due and self._held and pygame.key.get_pressed()[self._held.key]:
            self._press(self._held)
        if time.monotonic() > self._due:
            self.keep()

    def draw(self, canvas: Canvas, box: Box) -> None:
        low, high = sorted(self._entry.select_range)
        for start, line in self._lines():
            row, box = box.cut_top(STYLE.line, gap=0)
            for edges in self._edges(line)[max(0, low - start) : max(0, high - start)]:
                left, right = sorted(edges)
                canvas.panel(Box(row.x + left, row.y, right - left, row.height), theme.AGENT_DIM, 0)
            canvas.row(line, row, STYLE)
        if self._frames // BLINK % 2 == 0:
            number, x = self._cursor()
            top = box.y - self.height + number * STYLE.line
            canvas.panel(Box(box.x + x - 1, top + 2, 2, STYLE.line - 4), theme.AGENT, 0)

    def keep(self) -> None:
        if self.text != self._saved:
            self._due = time.monotonic() + SAVE_SECONDS
            self._save(self.text)
            self._saved = self.text

    def close(self) -> None:
        self.keep()
        pygame.key.stop_text_input()

    def _insert(self, text: str) -> None:
        """Unlike the entry's own paste, this keeps what fits of a long text, as one paragraph."""
        text = text[: 2 * NOTE_LENGTH].replace("\r\n", " ")
        text = "".join(" " if character < " " else character for character in text)
        self._entry.process_event(pygame.Event(pygame.TEXTINPUT, text=text))

    def _press(self, event: pygame.Event) -> None:
        key, mod = event.key, getattr(event, "mod", 0)
        if key > 127:
            key = SHORTCUTS.get(getattr(event, "scancode", 0), key)
        shortcut = mod & (pygame.KMOD_CTRL | pygame.KMOD_META) and not mod & pygame.KMOD_ALT
        if shortcut and key == pygame.K_v:
            self._insert(pygame.scrap.get_text())
        elif key in ROWS:
            number, x = self._cursor()
            anchor = self._other_end() if mod & pygame.KMOD_SHIFT else None
            self._select(self._index_at(number + ROWS[key], x), anchor)
        else:
            key = MIRRORED.get(key, key) if self._lines()[0][1].rtl else key
            self._entry.process_event(pygame.Event(pygame.KEYDOWN, key=key, mod=mod))

    def _point(self, box: Box, point: Point) -> None:
        index = self._index_at(int((point[1] - box.y) // STYLE.line), point[0] - box.x)
        self._anchor = index if self._anchor is None else self._anchor
        self._select(index, self._anchor)
        self._held, self._frames = None, 0

    def _select(self, index: int, anchor: int | None) -> None:
        self._entry.edit_position = index
        self._entry.select_range = [0, 0] if anchor is None else sorted([anchor, index])

    def _other_end(self) -> int:
        """Of the selection, from the cursor."""
        index, (low, high) = self._entry.edit_position, self._entry.select_range
        return index if low == high else int(low + high - index)

    def _lines(self) -> list[tuple[int, TextLine]]:
        """Each with the index of its first character."""
        lines = self._window.canvas.lines(self.text.replace("\n", " "), self._width, STYLE)
        starts = accumulate((len(line.text) for line in lines[:-1]), initial=0)
        return list(zip(starts, lines, strict=True))

    def _edges(self, line: TextLine) -> list[tuple[float, float]]:
        """Where each character begins and ends, from the left of the box."""
        canvas = self._window.canvas
        edges, scale = edges_of(line, canvas.pixels(STYLE)), canvas.scale
        left = self._width - max(map(max, edges), default=0) / scale if line.rtl else 0
        return [(left + begins / scale, left + ends / scale) for begins, ends in edges]

    def _stops(self, line: TextLine) -> list[float]:
        """Where the cursor is before the line's first character, and after each."""
        edges = self._edges(line)
        return [edges[0][0] if edges else 0, *(ends for _, ends in edges)]

    def _cursor(self) -> tuple[int, float]:
        """Its line's number, and its distance from the left."""
        index, lines = self._entry.edit_position, self._lines()
        number = sum(start <= index for start, _ in lines) - 1
        start, line = lines[number]
        return number, self._stops(line)[index - start]

    def _index_at(self, number: int, x: float) -> int:
        lines = self._lines()
        if not 0 <= number < len(lines):
            return 0 if number < 0 else len(self.text)
        start, line = lines[number]
        stops = self._stops(line)[: None if number == len(lines) - 1 else -1]
        return start + min(range(len(stops)), key=lambda n: abs(stops[n] - x))
