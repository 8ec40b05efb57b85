"""A grid map as an MDP, and walks on it."""

from functools import lru_cache

import numpy as np
import scipy

from rirl.agents.specs.arrays import Floats, Integers
from rirl.agents.specs.plans import Mark, WalkPlan
from rirl.agents.specs.tapes import DOWN, LEFT, NOOP, RIGHT, UP, Stretch, run_lengths
from rirl.agents.specs.worlds import Board
from rirl.agents.worlds.boards import GOAL, ICE, START, TERRAINS, WALL
from rirl.agents.worlds.mdp import Environment, MdpTask
from rirl.agents.worlds.protocols import roll_out

MOVES = {NOOP: (0, 0), UP: (-1, 0), RIGHT: (0, 1), DOWN: (1, 0), LEFT: (0, -1)}
"""By joystick action. Staying comes first, so that ties never make the walker fidget."""
ACTIONS = tuple(MOVES)
ICE_SLIP = 0.4
FEATURE_LETTERS = (GOAL, *TERRAINS)


class Terrain:
    """Tiles are numbered row by row. The path is the reference: it has no feature."""

    def __init__(self, board: Board, luck: int) -> None:
        self.tiles = np.array(list("".join(board.rows)))
        self.height, self.width = len(board.rows), len(board.rows[0])
        self.start = int(np.flatnonzero(self.tiles == START)[0])
        reach = self.width + self.height
        self.luck = np.random.default_rng(luck).random(2 * reach)
        """One draw a step, up to the horizon."""
        self.features = (self.tiles[:, None] == np.array(FEATURE_LETTERS)).astype(float)
        slips = np.where(self.tiles == ICE, max(ICE_SLIP, board.slip), board.slip)
        transitions = [self._moves(down, across, slips) for down, across in MOVES.values()]
        self.environment = Environment(transitions, self.tiles == START, 1 - 1 / reach)
        self.unpaid = MdpTask(self.environment, np.zeros(len(FEATURE_LETTERS)), self.features)

    def visited(self, inputs: bytes) -> list[int]:
        """The start, and the tile after each move."""
        tiles = [self.start]
        for action, luck in zip(inputs, self.luck, strict=False):
            tiles.append(self.environment.step(tiles[-1], ACTIONS.index(action), luck))
        return tiles

    def ended(self, inputs: bytes) -> bool:
        return len(inputs) >= len(self.luck) or self.tiles[self.visited(inputs)[-1]] == GOAL

    def follow(self, policy: Integers, before: bytes = b"") -> bytes:
        """`before`, and then the policy's moves until it stands still or time is up."""
        here, luck = self.visited(before)[-1], self.luck[len(before) :]
        tiles = roll_out(self.environment, policy, here, luck)
        moves = bytes(ACTIONS[action] for action in policy[tiles[:-1]]).rstrip(bytes([NOOP]))
        return before + (moves or bytes([NOOP]))

    def walked(self, inputs: bytes, first: int = 0, features: Floats | None = None) -> WalkPlan:
        """The walk as a plan. Its features are its own after step `first`, unless given."""
        tiles = self.visited(inputs)
        if features is None:
            features = self.unpaid.discounted(tiles[first + 1 :] or tiles[-1:])
        lingering = tiles[1:] + tiles[-1:] * (len(self.luck) + 1 - len(tiles))
        letters = self.tiles[tiles].tolist()
        marks = tuple(
            Mark(step, "goal", "good") if letter == GOAL else Mark(step, TERRAINS[letter])
            for step, letter in enumerate(letters[1:], 1)
            if letter in FEATURE_LETTERS and letter != letters[step - 1]
        )
        totals = tuple(self.features[lingering].sum(axis=0).tolist())
        walk = Stretch(0, run_lengths(inputs), (), ())
        return WalkPlan(tuple(features.tolist()), walk, totals, marks)

    def _moves(self, down: int, across: int, slips: Floats) -> "scipy.sparse.csr_array":
        here = np.arange(len(self.tiles))
        outcomes = [self._to(down, across), self._to(across, down), self._to(-across, -down)]
        chances = np.concatenate([1 - slips, slips / 2, slips / 2])
        places = np.tile(here, 3), np.concatenate(outcomes)
        moves = scipy.sparse.csr_array((chances, places), (len(here),) * 2)
        moves.eliminate_zeros()
        return moves

    def _to(self, down: int, across: int) -> Integers:
        here = np.arange(len(self.tiles))
        rows = np.clip(here // self.width + down, 0, self.height - 1)
        there = rows * self.width + np.clip(here % self.width + across, 0, self.width - 1)
        stuck = (self.tiles[there] == WALL) | np.isin(self.tiles, [WALL, GOAL])
        return np.where(stuck, here, there)


@lru_cache(maxsize=8)
def terrain_of(board: Board, luck: int) -> Terrain:
    return Terrain(board, luck)
