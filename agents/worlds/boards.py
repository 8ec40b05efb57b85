"""Grid maps: their letters, random ones, and whether one can be walked."""

import numpy as np
import scipy  # its parts load on first use, which most commands never come to

from rirl.agents.specs.errors import InputError
from rirl.agents.specs.worlds import Board

WALL, PATH, START, GOAL, ICE = "#", ".", "s", "g", "i"
TERRAINS = {"l": "lawn", "f": "flowers", "w": "water", "m": "mud", ICE: "ice"}
LETTERS = WALL + PATH + START + GOAL + "".join(TERRAINS)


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


def check_paths(board: Board, where: str) -> None:
    tiles = np.array([list(row) for row in board.rows])
    reached = tiles[walkable(tiles)]
    if np.isin(reached, [START, GOAL]).sum() < np.isin(tiles, [START, GOAL]).sum():
        raise InputError(f"{where}: hedges part a start or a goal of this map from the others")
    if (reached == PATH).sum() < (START not in tiles) + (GOAL not in tiles):
        raise InputError(f"{where}: the map needs a start (s) and a goal (g)")
