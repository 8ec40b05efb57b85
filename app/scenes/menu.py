"""A list to choose from, beside a picture and a few words about the selected item."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from rirl.app.scenes.preview import Preview
from rirl.app.ui import theme
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.scene import Command, Scene, Target
from rirl.app.ui.theme import PADDING
from rirl.app.ui.window import Window

ROW_HEIGHT = 66
LIST_WIDTH = 520
ROWS = 8
LISTING_SECONDS = 0.006
"""A frame's time for reading a long list, which fills over several frames."""


@dataclass(frozen=True)
class Item:
    name: str
    note: str
    run: Callable[[], object]
    about: str = ""
    game: str = "freeway"
    commands: tuple[Command, ...] = ()
    """What else can be done with it."""
    verb: str = "Choose"


class Menu(Scene):
    def __init__(
        self,
        window: Window,
        title: str,
        subtitle: str,
        items: Callable[[], Iterable[Item]],
        *,
        search: Literal["never", "always", "on request"] = "never",
        shortcuts: Sequence[Command] = (),
    ) -> None:
        self.title, self._subtitle = title, subtitle
        self._window, self._list_items, self._search = window, items, search
        self._typing = search == "always"
        self._shortcuts = shortcuts
        self._all: list[Item] = []
        self._unlisted: Iterator[Item] = iter(())
        self._stale = True
        self._typed = self._spelled = ""
        """The search in Latin letters, and the same keys in the layout's own."""
        self._selected = self._top = 0
        self._preview = Preview()

    @property
    def items(self) -> list[Item]:
        return [x for x in self._all if self._fits(x, self._typed) or self._fits(x, self._spelled)]

    @property
    def selected(self) -> Item | None:
        return next(iter(self.items[self._selected :]), None)

    @property
    def subtitle(self) -> str:
        own = self.selected and not self._fits(self.selected, self._typed)
        search = self._spelled if own else self._typed
        typed = f"{search}…" if search else "type to search" * self._typing
        return "  ·  ".join(filter(None, (self._subtitle, typed)))

    @property
    def help(self) -> str:
        return "Choose with the arrow keys, the mouse or a gamepad. " + (
            self.selected.about if self.selected else ""
        )

    def commands(self) -> list[Command]:
        if self._typing and self._search == "on request":
            return [Command(("enter", "down", "escape", "pad a"), "Done", self._switch_typing)]
        verb = self.selected.verb if self.selected else "Choose"
        leave = "Back" if len(self._window.scenes) > 1 else "Quit"
        return [
            Command(("enter", "pad a"), verb, self._choose),
            Command(("up", "pad up"), "Up", partial(self._move, -1), repeats=True),
            Command(("down", "pad down"), "Down", partial(self._move, 1), repeats=True),
            *(self.selected.commands if self.selected else ()),
            *self._shortcuts,
            *[Command(("f",), "Filter", self._switch_typing)] * (self._search == "on request"),
            Command(("escape", "pad b"), leave, self._window.back),
        ]

    def claim(self, key: str) -> bool:
        if not self._typing or not (key == "backspace" or (len(key) == 1 and key.isalnum())):
            return False
        if key == "backspace":
            self._typed, self._spelled = self._typed[:-1], self._spelled[:-1]
        else:
            self._typed += key
            self._spelled += self._window.controls.character[:1] or key
        self._selected = self._top = 0
        return True

    def targets(self, area: Box) -> list[Target]:
        return [
            Target(row, partial(self._click, n), hover=partial(self._select, n))
            for n, row in self._visible(area)
        ]

    def uncover(self) -> None:
        self._stale = True  # what was opened from here may have changed the list

    def update(self) -> None:
        if self._stale:
            self._all, self._unlisted, self._stale = [], iter(self._list_items()), False
        due = time.perf_counter() + LISTING_SECONDS
        for item in self._unlisted:
            self._all.append(item)
            if time.perf_counter() > due:
                break
        else:
            self._select(min(self._selected, max(0, len(self.items) - 1)))
        if self.selected:
            self._preview.update(self.selected.game)

    def draw(self, canvas: Canvas, area: Box) -> None:
        items, (left, right) = self.items, area.cut_left(LIST_WIDTH, gap=20)
        for n, row in self._visible(area):
            chosen = n == self._selected
            canvas.panel(row, theme.AGENT_DIM if chosen else theme.PANEL)
            name, note = row.inset(PADDING, 9).cut_top(26, gap=0)
            canvas.text(items[n].name, name, theme.HEADING)
            canvas.text(items[n].note, note, theme.Style(14, theme.TEXT if chosen else theme.MUTED))
        if not items:
            words = "Nothing fits." if self._typed else "Nothing here yet."
            canvas.text(words, left.cut_top(ROW_HEIGHT)[0], theme.QUIET)
        elif len(items) > ROWS:
            rest = left.cut_top(ROWS * (ROW_HEIGHT + theme.GAP) - 6, gap=0)[1].cut_top(20)[0]
            canvas.text(f"{self._selected + 1} of {len(items)}", rest, theme.SMALL)
        canvas.panel(right)
        picture, about = right.inset(PADDING).cut_bottom(124)
        self._preview.draw(canvas, picture)
        if self.selected:
            canvas.paragraph(self.selected.about, about.inset(4, 0), theme.LARGE)

    def _switch_typing(self) -> None:
        self._typing = not self._typing
        if self._typing:
            self._typed = self._spelled = ""

    def _fits(self, item: Item, search: str) -> bool:
        words = item.name if self._search == "always" else item.name + item.note + item.about
        return not search or search.casefold() in re.sub(r"[\W_]", "", words.casefold())

    def _visible(self, area: Box) -> list[tuple[int, Box]]:
        numbers = range(len(self.items))[self._top : self._top + ROWS]
        step = ROW_HEIGHT + theme.GAP
        return [
            (n, Box(area.x, area.y + (n - self._top) * step, LIST_WIDTH, ROW_HEIGHT))
            for n in numbers
        ]

    def _select(self, n: int) -> None:
        self._selected = n
        self._top = max(min(self._top, n), n - ROWS + 1)

    def _move(self, step: int) -> None:
        self._select((self._selected + step) % max(1, len(self.items)))

    def _click(self, n: int, _: Point) -> None:
        self._select(n)
        self._choose()

    def _choose(self) -> None:
        if self.selected:
            self.selected.run()
