"""Reads the grid maps that users write, in a text editor or a spreadsheet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from rirl.agents.specs.errors import InputError
from rirl.agents.specs.worlds import Board
from rirl.agents.system.files import read_text
from rirl.agents.worlds.boards import GOAL, LETTERS, PATH, START, WALL, check_paths

MAX_SIDE = 200
MAX_BYTES = 2**20
PADDING = ' \t,;"'
SETTING = re.compile(r"([^\W\d][\w ()/-]*?) ?([:=,; ])[ ,;]*(\S+ ?%?)")
TITLE_KEYS = ("name", "title", "map", "level", "sep")
"""These may stand before a colon and a number without being taken for a setting."""


@dataclass(frozen=True)
class MapLine:
    where: str
    text: str

    @property
    def words(self) -> str:
        return self.text.strip(PADDING)

    @property
    def cells(self) -> list[str]:
        """One for each tile. In a spreadsheet's row, some may be empty."""
        cells = [re.sub(r'[\s"]', "", cell) for cell in re.split(r"[,;\t]", self.text.lower())]
        filled = [cell for cell in cells if cell]
        return list(filled[0]) if len(filled) == 1 and len(filled[0]) > 1 else cells

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.where}: {cause}")


def read_boards(path: Path, *, checked: bool = True) -> tuple[Board, ...]:
    """Checking loads SciPy, which a bundled map should not cost every command."""
    boards = []
    for lines in sections(path):
        if board := board_from(lines):
            if checked:
                check_paths(board, lines[0].where)
            boards.append(board)
    if not boards:
        raise InputError(f"{path} holds no map")
    return tuple(boards)


def sections(path: Path) -> Iterator[list[MapLine]]:
    """The lines between each `---` and the next, less comments."""
    texts = read_text(path, MAX_BYTES, errors="replace").splitlines()
    lines = (
        MapLine(f"{path} line {number}", text.partition("//")[0])
        for number, text in enumerate(texts, 1)
        if not text.lstrip(PADDING).startswith("//")
    )
    for divider, section in groupby(lines, lambda line: line.words.startswith("---")):
        if not divider:
            yield trimmed(list(section))


def trimmed(lines: list[MapLine]) -> list[MapLine]:
    filled = [n for n, line in enumerate(lines) if line.words]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def board_from(lines: list[MapLine]) -> Board | None:
    """None if the lines hold a title and nothing more."""
    slips = {line: slip for line in lines if (slip := slip_in(line)) is not None}
    rest = [line for line in lines if line not in slips]
    width = next((len(line.cells) for line in reversed(rest) if is_tiles(line)), 0)
    first = next((n for n, line in enumerate(rest) if is_row(line, width)), len(rest))
    rows = trimmed(rest[first:])
    if len(set(slips.values())) > 1:
        raise list(slips)[-1].error("this map has a slip already; part two maps with ---")
    if slips and not rows:
        raise next(iter(slips)).error("this slip stands above no map")
    return Board(tiles_of(rows), *set(slips.values())) if rows else None


def slip_in(line: MapLine) -> float | None:
    """None unless the line is a setting, however it is punctuated."""
    parts = SETTING.fullmatch(re.sub(r'[\s"]+', " ", line.words)[:100])
    if not parts:
        return None
    name, assigns, value = parts[1].lower(), parts[2] in ":=", parts[3]
    number = re.fullmatch(r"(-?\d*[.,]?\d+) ?(%?)", value)
    if re.search(r"(?<![a-z])slip(?![a-z])", name) and (assigns or number):
        slip = float(number[1].replace(",", ".")) / (100 if number[2] else 1) if number else -1
        if not 0 <= slip <= 1:
            raise line.error(f"slip must be from 0 to 1, not {value!r}")
        return slip
    if number and name not in TITLE_KEYS and (assigns or not value.isdecimal()):
        raise line.error(f"unknown setting {name!r}; a map has only `slip`")
    return None


def is_tiles(line: MapLine) -> bool:
    return bool(line.words) and set("".join(line.cells)) <= set(LETTERS)


def is_row(line: MapLine, width: int) -> bool:
    """Whether a line above a map of that `width` is its first row, perhaps mistyped, or a title."""
    letters = "".join(line.cells)
    strange = [letter for letter in letters if letter not in LETTERS]
    if not letters:
        return False
    if re.search(r"slip.*\d", letters):
        raise line.error("write the slip on a line of its own, as in `slip: 0.1`")
    if len(line.cells) == width:
        return len(set(strange)) <= 2 or PATH in letters or WALL in letters[1:]
    if not strange:
        return not (line.words.isalpha() and line.words.istitle())
    return letters.count(PATH) >= 2 and 2 * len(strange) <= len(letters)


def tiles_of(lines: list[MapLine]) -> tuple[str, ...]:
    rows = [line for line in lines if line.words]
    if len(rows) > MAX_SIDE:
        raise too_large(rows[MAX_SIDE])
    table = [row.cells for row in rows]
    for row, cells in zip(rows, table, strict=True):
        check_row(row, cells, len(table[0]))
    check_one_map(lines)
    used = max(n + 1 for cells in table for n, cell in enumerate(cells) if cell)
    if any(PATH in cells for cells in table) and all(all(cells[:used]) for cells in table):
        table = [cells[:used] for cells in table]  # it writes its path out, so the rest is margin
    elif empty := next((line for line in lines if not line.words and line.cells[1:]), None):
        raise empty.error("this row is empty; write . in one cell if it is path, or delete it")
    if len(table[0]) > MAX_SIDE:
        raise too_large(rows[0])
    return tuple("".join(cell or PATH for cell in cells) for cells in table)


def too_large(line: MapLine) -> InputError:
    return line.error(f"a map may be at most {MAX_SIDE} by {MAX_SIDE}")


def check_row(row: MapLine, cells: list[str], width: int) -> None:
    if strange := [cell for cell in cells if len(cell) > 1 or cell not in LETTERS]:
        raise row.error(
            f"{strange[0][:20]!r} is no tile; the tiles are {' '.join(LETTERS)}, "
            "and // begins a comment"
        )
    if len(cells) != width:
        raise row.error(f"this row has {len(cells)} tiles, and the first has {width}")


def check_one_map(lines: list[MapLine]) -> None:
    """Blank lines do not part maps, so two whole maps around one must not be fused."""
    parts = (list(part) for _, part in groupby(lines, lambda line: bool(line.words)))
    whole = [x for x in parts if {START, GOAL} <= {cell for line in x for cell in line.cells}]
    if len(whole) > 1:
        raise whole[1][0].error(
            "a second map seems to begin here; put --- above it, or remove the blank line"
        )
