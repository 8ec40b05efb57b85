"""Grid maps: their letters, random ones, and those that users write."""

import re
from pathlib import Path

import numpy as np
import scipy  # its parts load on first use, which most commands never come to

from rirl.agents.specs.errors import InputError
from rirl.agents.specs.files import read_text
from rirl.agents.specs.worlds import Board

WALL, PATH, START, GOAL, ICE = "#", ".", "s", "g", "i"
TERRAINS = {"l": "lawn", "f": "flowers", "w": "water", "m": "mud", ICE: "ice"}
LETTERS = WALL + PATH + START + GOAL + "".join(TERRAINS)
MAX_SIDE = 200
MAX_BYTES = 2**20


def random_board(rng: np.random.Generator, width: int = 12, height: int = 9) -> Board:
    """Patches of every terrain and a few hedges, between a start and a goal on opposite sides."""
    tiles = np.full((height, width), PATH)
    for letter in rng.permutation([*TERRAINS, *rng.choice(list(TERRAINS), 4)]):
        row, column, tall, wide = rng.integers([0, 1, 2, 2], [height - 1, width - 2, 5, 4])
        tiles[row : row + tall, column : column + wide] = letter
    for column in rng.choice(np.arange(2, width - 2, 2), 2, replace=False):
        row = rng.integers(height - 2)
        tiles[row : row + 3, column] = WALL
    tiles[rng.integers(height), 0], tiles[rng.integers(height), -1] = START, GOAL
    return Board(tuple("".join(row) for row in tiles[:, :: rng.choice([1, -1])]))


def walkable(tiles: np.ndarray) -> np.ndarray:
    """The tiles that can be reached from the first start or goal, or else the largest region."""
    regions, _ = scipy.ndimage.label(tiles != WALL)
    marked = regions[np.isin(tiles, [START, GOAL])]
    largest = np.bincount(regions[tiles == PATH], minlength=1).argmax()
    return np.asarray(regions == (marked[0] if len(marked) else largest))


def with_one_of(board: Board, letter: str, rng: np.random.Generator) -> Board:
    """Keep one of the tiles marked `letter`, or with none, mark a tile of the path."""
    tiles = np.array([list(row) for row in board.rows])
    places = np.argwhere((tiles == (letter if letter in tiles else PATH)) & walkable(tiles))
    tiles[tiles == letter] = PATH
    tiles[tuple(rng.choice(places))] = letter
    return Board(tuple("".join(row) for row in tiles), board.slip)


def read_boards(path: Path, *, checked: bool = True) -> tuple[Board, ...]:
    """Checking loads SciPy, which a bundled map should not cost every command."""
    text = read_text(path, MAX_BYTES, errors="replace")
    sections: list[list[tuple[int, str]]] = [[]]
    for number, line in enumerate(text.lower().splitlines(), 1):
        if line.strip(' \t"').startswith("---"):
            sections.append([])
        elif (bare := line.partition("//")[0]).strip(' \t,;"'):
            sections[-1].append((number, bare))
    if not any(sections):
        raise InputError(f"{path} holds no map")
    boards = {lines[0][0]: board_from(lines, path) for lines in sections if lines}
    for first, board in boards.items() if checked else ():
        check_paths(board, f"{path} line {first}")
    return tuple(boards.values())


def tiles_in(line: str) -> str:
    """In a spreadsheet's row, an empty cell is path."""
    cells = [re.sub(r'[\s"]', "", cell) for cell in re.split(r"[,;\t]", line)]
    if len(cells) > 2 and max(map(len, cells)) == 1:
        return "".join(cell or PATH for cell in cells)
    return "".join(cells)


def board_from(lines: list[tuple[int, str]], path: Path) -> Board:
    rows: list[str] = []
    slip = 0.0
    while all(line.rstrip().endswith((",", ";")) for _, line in lines):  # spare columns
        lines = [(number, line.rstrip()[:-1]) for number, line in lines]
    for number, line in lines:
        where, row = f"{path} line {number}", tiles_in(line)
        strange = [letter for letter in row if letter not in LETTERS]
        if setting := re.fullmatch(r'[\s"]*(\w+)\s*[:=](.*)', line):
            if setting[1] not in ("name", "sep"):
                slip = slip_from(setting[1], setting[2], where)
        elif not rows and len(set(strange)) > 2:
            continue  # a title: a mistyped row has a wrong letter or two, not many
        elif strange:
            raise InputError(
                f"{where}: {strange[0]!r} is no tile; the tiles are {' '.join(LETTERS)}"
            )
        elif rows and len(row) != len(rows[0]):
            raise InputError(
                f"{where}: this row has {len(row)} tiles, and the first has {len(rows[0])}"
            )
        elif max(len(row), len(rows) + 1) > MAX_SIDE:
            raise InputError(f"{where}: a map may be at most {MAX_SIDE} by {MAX_SIDE}")
        else:
            rows.append(row)
    return Board(tuple(rows), slip)


def check_paths(board: Board, where: str) -> None:
    tiles = np.array([list(row) for row in board.rows or [WALL]])
    reached = tiles[walkable(tiles)]
    if np.isin(reached, [START, GOAL]).sum() < np.isin(tiles, [START, GOAL]).sum():
        raise InputError(f"{where}: hedges part a start or a goal of this map from the others")
    if (reached == PATH).sum() < (START not in tiles) + (GOAL not in tiles):
        raise InputError(f"{where}: the map needs a start (s) and a goal (g)")


def slip_from(name: str, text: str, where: str) -> float:
    if name != "slip":
        raise InputError(f"{where}: unknown setting {name!r}; a map has `slip` and `name`")
    number = re.fullmatch(r"(\d*[.,]?\d+)\s*(%?)", text.strip(' \t,;"'))
    slip = float(number[1].replace(",", ".")) / (100 if number[2] else 1) if number else -1
    if not 0 <= slip <= 1:
        raise InputError(f"{where}: slip must be from 0 to 1, not {text.strip()!r}")
    return slip
